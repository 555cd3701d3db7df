# Nothing to compile: this only lets the root build install the lesson beside the others.
install(DIRECTORY src/lltm_python DESTINATION . COMPONENT python PATTERN __pycache__ EXCLUDE)
