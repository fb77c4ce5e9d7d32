# Generates the man page PAGE from the --help output of the executable MSTOOL.

# Sets `variable` to the help of the subcommand in ARGN, escaped for roff.
function(read_help variable)
    execute_process(COMMAND ${MSTOOL} ${ARGN} --help OUTPUT_VARIABLE text
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\\" "\\e" text "${text}")
    string(REPLACE "-" "\\-" text "${text}")
    string(REPLACE "'" "\\(aq" text "${text}")
    string(REPLACE "\n." "\n\\&." text "${text}")
    set(${variable} "${text}" PARENT_SCOPE)
endfunction()

read_help(overview)
# The subcommands are listed below "Usage: mstool".
string(REGEX MATCHALL "\n       mstool [a-z]+" usages "${overview}")
foreach(usage ${usages})
    string(REGEX MATCH "[a-z]+$" command "${usage}")
    read_help(help ${command})
    string(REGEX REPLACE "\n+Input:\n.*" "\n\nIt also takes the options under Input, Points and Execution."
           help "${help}")
    string(APPEND commands ".SS mstool ${command}\n.nf\n${help}\n.fi\n")
endforeach()
string(STRIP "${commands}" commands)
configure_file(${CMAKE_CURRENT_LIST_DIR}/mstool.1.in ${PAGE} @ONLY)
file(TOUCH ${PAGE}) # otherwise every build would regenerate an unchanged page
