# MinGW, as a cross-compiler. Not Debian 12's: there, libstdc++ 12.2 can lose a wake-up on Windows,
# and std::barrier then waits for ever.
name: extlab-mingw
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_impl_win-64>=14
