#pragma once

// What the recorder finds out about Open MPI's launcher when it is loaded into one.
namespace waitscope::record {

inline constexpr const char* open_mpi_list_variable = "OMPI_MCA_mca_base_env_list";

bool is_open_mpis_launcher();

// Its parameter mca_base_env_list, from the environment or a file of parameters; or null.
char* open_mpis_variable_list();

}  // namespace waitscope::record
