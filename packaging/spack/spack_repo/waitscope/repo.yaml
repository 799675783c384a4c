repo:
  namespace: waitscope
  api: v2.0
