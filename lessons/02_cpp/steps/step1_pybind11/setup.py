from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension

setup(
    name="first_relu",
    version="0.1.0",
    ext_modules=[CppExtension("first_relu", ["relu.cpp"])],
    cmdclass={"build_ext": BuildExtension},
)
