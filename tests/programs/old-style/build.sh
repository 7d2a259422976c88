nvcc -arch sm_13 --compiler-options -fno-strict-aliasing,-Wall -use_fast_math -DSIDE=4 -c main.cu
cc -I"$CUDA_PATH/include" -c twice.c
cc main.o twice.o -o app -L"$CUDA_PATH/lib64" -lcuda -lcudart -lcurand -lstdc++
