program annotated
  use waitscope
  character(20) :: name = "solve"

  call waitscope_begin(name)
  call waitscope_counter("residual", 2.5d0)
  call waitscope_marker("half way")
  call waitscope_end("solve")
  print '(l1)', waitscope_is_recording()
end program
