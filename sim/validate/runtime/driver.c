// Counts the calls that a workload's driver makes. In its objects `main` and `exit` have been renamed, and
// the function is portent_stand_in, which calls the two hooks around the real one.

#include "calls.h"

int portent_users_main(int count, char** arguments);
void portent_stand_in(void);

uintptr_t portent_callee;
int portent_in_call;
static uint32_t calls;

void portent_before_call(void) {
  portent_in_call = 1;
  if (calls++ == 0) portent_chill();
  portent_resume();
}

void portent_after_call(void) {
  portent_pause();
  portent_in_call = 0;
}

_Noreturn void portent_users_exit(int status) { portent_leave(status != 0 || calls != portent_plan.calls); }

void portent_time(uintptr_t function) {
  static char name[] = "driver";
  char* arguments[] = {name, 0};
  portent_callee = function;
  calls = 0;
  if (function != portent_entry_of(portent_nothing)) portent_users_exit(portent_users_main(1, arguments));
  while (calls < portent_plan.calls) portent_stand_in();
  portent_users_exit(0);
}
