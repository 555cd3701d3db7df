# PyTorch's symbols take long to read, so read only ours, once the library is loaded.
set auto-solib-add off
catch load lltm_cpp
run
sharedlibrary lltm_cpp

break lltm::cpu::Kernels<float>::forward
continue
print args.batch
print args.size
print *args.c@6
print *args.gates@9
kill
