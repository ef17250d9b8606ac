passtrace_library(passtrace_origins passtrace_blame passtrace_replay_engine passtrace_repro
                  passtrace_command_support)
passtrace_link_into_command(passtrace_origins)
