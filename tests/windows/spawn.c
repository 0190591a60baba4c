#include "spawn.h"

#include "base/windows/win32.h"

#include <stdlib.h>

/* Now and then Wine finds an address taken that a new process needs. */
static bool start_process(dlg_wide *line, STARTUPINFOW *start, PROCESS_INFORMATION *made) {
  for (int tries = 0; tries < 3; tries++)
    if (CreateProcessW(NULL, line->text, NULL, NULL, TRUE, 0, NULL, NULL, start, made)) return true;
  return false;
}

void *spawn(const char *program, const char *arguments, const char *output) {
  dlg_text line = {0};
  dlg_text_add(&line, "\"");
  if (program)
    dlg_text_add(&line, program);
  else
    dlg_text_add_module(&line, NULL);
  dlg_text_format(&line, "\" %s", arguments);

  SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
  STARTUPINFOW start = {.cb = sizeof start, .dwFlags = output ? STARTF_USESTDHANDLES : 0};
  if (output)
    start.hStdOutput = start.hStdError =
        CreateFileA(output, GENERIC_WRITE, FILE_SHARE_READ, &inherited, CREATE_ALWAYS, 0, NULL);
  dlg_wide wide;
  PROCESS_INFORMATION made;
  fflush(NULL);
  if (!dlg_widen(line.data, &wide) || !start_process(&wide, &start, &made)) {
    fprintf(stderr, "cannot start %s\n", line.data);
    abort();
  }
  if (output) CloseHandle(start.hStdOutput);
  CloseHandle(made.hThread);
  dlg_text_release(&line);
  return made.hProcess;
}

int exit_code_of(void *process, unsigned seconds) {
  DWORD code = EXIT_FAILURE;
  if (WaitForSingleObject(process, seconds * 1000) == WAIT_OBJECT_0)
    GetExitCodeProcess(process, &code);
  else
    TerminateProcess(process, code);
  CloseHandle(process);
  return (int)code;
}
