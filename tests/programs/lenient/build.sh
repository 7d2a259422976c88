nvcc -DM=8 -DN=3 -DK=5 main.cu -lnvToolsExt -o app
