#include "sim/cli/subcommand.h"

namespace portent {

std::vector<SubcommandEntry> subcommands() {
  return {
      {"", "run", "Cycles, port pressure, register occupancy and the bottleneck", make_run_command},
      {"", "compare", "Verify and rank compiler decisions, or versions that you wrote", make_compare_command},
      {"", "tune", "Search the decisions and write the fastest verified variant", make_tune_command},
      {"", "profile", "Run a linked program, and give its cycles by function, loop and line",
       make_profile_command},
      {"", "diff", "What changed between two builds, loop by loop", make_diff_command},
      {"", "compile", "Write assembly, an object or LLVM IR under the given decisions", make_compile_command},
      {"", "init", "Write a workload for a function, sized by running it", make_init_command},
      {"", "trace", "Record a workload's call as a .ptrace file", make_trace_command},
      {"", "decode", "List each instruction with the registers that it reads and writes",
       make_decode_command},
      {"", "validate", "Set the model against measurements or hardware counters", make_validate_command},
      {"", "microbench", "Write programs to time on real hardware", make_microbench_command},
      {"model", "list", "The cores that ship with Portent", make_model_list_command},
      {"model", "show", "A core's description, with extends and --set applied", make_model_show_command},
      {"model", "explain", "The rule for an instruction, or a function's dependence graph",
       make_model_explain_command},
      {"model", "check", "Prove that every instruction has a rule, and find dead rules",
       make_model_check_command},
      {"model", "diff", "A description against LLVM's scheduling model, or against another",
       make_model_diff_command},
      {"model", "import", "Draft a description from LLVM's scheduling model", make_model_import_command},
      {"", "sweep", "Run workloads x cores x decisions, locally or on Slurm", make_sweep_command},
      {"", "doctor", "Try all that Portent needs, and say how to mend what fails", make_doctor_command},
  };
}

}  // namespace portent
