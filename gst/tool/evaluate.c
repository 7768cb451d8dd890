#include "commands.h"

CliStatus
command_evaluate (gchar **words)
{
  cli_message ("%s is not built yet", words[0]);
  return CLI_FAILED;
}
