/* For the tests that fork, which are skipped before they wait. */
#ifndef SYS_WAIT_H
#define SYS_WAIT_H

#define waitpid(child, status, options) (*(status) = -1)

#endif
