passtrace_library(passtrace_rules passtrace_blame passtrace_decisions passtrace_replay_engine
                  passtrace_command_support)
passtrace_link_into_command(passtrace_rules)
