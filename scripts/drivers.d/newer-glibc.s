# The functions that glibc 2.38 and 2.39 gave new names or versions, for an older glibc on x86-64.
# Each jumps to the old one.
.macro forward new, version, old
  .globl new_\new
  .type new_\new, @function
new_\new:
  jmp old_\old@PLT
  .symver new_\new, \new@\version
  .symver old_\old, \old@GLIBC_2.2.5
.endm

.irp name, fscanf, scanf, sscanf, strtoimax, strtoumax, wcstol, strtol, strtoll, strtoul, strtoull
  forward __isoc23_\name, GLIBC_2.38, \name
.endr
forward fmod, GLIBC_2.38, fmod
forward fmodf, GLIBC_2.38, fmodf
forward exp10, GLIBC_2.39, exp10

.section .note.GNU-stack, "", @progbits
