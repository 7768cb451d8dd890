#include "commands.h"

CliStatus
command_enroll (gchar **words)
{
  cli_message ("%s is not built yet", words[0]);
  return CLI_FAILED;
}
