#include "textflag.h"

#define SYS_vfork 58

// func vfork() int
TEXT ·vfork(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ $SYS_vfork, AX
	POPQ R12 // the child's calls overwrite the return address on the stack
	SYSCALL
	PUSHQ R12
	MOVQ AX, ret+0(FP)
	RET
