# Whoever leaves the translators out wants a small library, so that build is made for size.
# scripts/small holds it to its limit. This sets the options for all its objects, further ones with
# which the shared library is compiled anew if there are any, and those for linking that.
for_size = {'objects': [], 'anew': [], 'link': []}
if get_option('translators') or get_option('optimization') in ['0', 'g']
  subdir_done()
endif

for_size += {
  'objects': cc.get_supported_arguments('-Os', '-Oz', '-ffunction-sections', '-fdata-sections'),
  'link': cc.get_supported_link_arguments('-Wl,--gc-sections', '-Wl,-z,noseparate-code')}
if host_system != 'linux'
  subdir_done()
endif

# Without unwind tables only a debugger, which has the debug information, can walk the stack.
for_size += {'objects': for_size['objects'] + ['-fno-asynchronous-unwind-tables', '-fno-plt']}

# An older libc would not apply packed relocations.
if cc.compiles('#include <features.h>\nint is_new[__GLIBC_PREREQ(2, 36) ? 1 : -1];',
               name: 'glibc is 2.36 or later')
  for_size += {
    'link': for_size['link'] + cc.get_supported_link_arguments('-Wl,-z,pack-relative-relocs')}
endif

# Objects for LTO would tie the static library to one release of GCC, so only the shared one has
# them. Each pass that is turned off was measured to make this code larger.
if cc.get_id() == 'gcc'
  anew = for_size['objects'] + cc.get_supported_arguments(
    '-flto', '-flto-partition=one', '-malign-data=abi', '-fno-semantic-interposition',
    '--param=uninlined-function-insns=0', '-fno-caller-saves', '-fno-expensive-optimizations',
    '-fno-ira-hoist-pressure', '-fno-jump-tables', '-fno-move-loop-invariants',
    '-fno-partial-inlining', '-fno-tree-dominator-opts', '-fno-tree-loop-im', '-fno-tree-sra',
    '-fno-tree-tail-merge')
  for_size += {'anew': anew, 'link': for_size['link'] + anew}
endif
