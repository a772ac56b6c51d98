#include "textflag.h"

#define SYS_clone 220
#define VFORK_FLAGS 0x4111 // CLONE_VFORK | CLONE_VM | SIGCHLD

// func vfork() int
TEXT ·vfork(SB), NOSPLIT|NOFRAME, $0-8
	MOVD $VFORK_FLAGS, R0
	MOVD ZR, R1
	MOVD ZR, R2
	MOVD ZR, R3
	MOVD ZR, R4
	MOVD $SYS_clone, R8
	SVC
	MOVD R0, ret+0(FP)
	RET
