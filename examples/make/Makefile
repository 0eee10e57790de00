# make && ./product
CC = polynest cc
CFLAGS = -O3 -march=native
VPATH = ..

product: product.o
