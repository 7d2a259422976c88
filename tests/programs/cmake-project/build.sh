cmake -B build -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$PWD"
cmake --build build
