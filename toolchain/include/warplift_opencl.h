// Included before OpenCL source. The built-in functions come from libclc.

// LLVM 14 moves loads of __local scalars across its own barrier, but never across assembly.
#define barrier(flags) ({ __asm__ volatile("bar.sync 0;" ::: "memory"); })
#define mem_fence(flags) ({ __asm__ volatile("membar.gl;" ::: "memory"); })
#define read_mem_fence mem_fence
#define write_mem_fence mem_fence

// libclc leaves these to a driver. A launch here has no offset, and as many dimensions as its last side over 1.
#define __WARPLIFT_BUILTIN __attribute__((overloadable, always_inline, nodebug)) inline
__WARPLIFT_BUILTIN size_t get_global_offset(uint dimension) { return 0; }
__WARPLIFT_BUILTIN uint get_work_dim(void) { return get_global_size(2) > 1 ? 3 : get_global_size(1) > 1 ? 2 : 1; }
