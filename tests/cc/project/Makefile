# As a project for nvcc has it.
CC = nvcc
FLAGS = -std=c++17 -O2 -arch=sm_60 -Xcompiler -Wall,-Werror -MMD -MP

app: main.o kernels.o
	$(CC) $^ -o $@ -lcudart

%.o: %.cu
	$(CC) $(FLAGS) -c $< -o $@

%.o: %.cc
	$(CC) $(FLAGS) -c $< -o $@

-include *.d
