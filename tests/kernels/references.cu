// Calls, tables of functions, strings and variables, for cross-references.
#include <cstdio>
#include <cassert>
__constant__ float weights[8] = {1,2,3,4,5,6,7,8};
__constant__ int limit;
__device__ int counter;
__device__ const short table[4] = {10,20,30,40};
__device__ __noinline__ float twice(float x){return 2*x;}
__device__ __noinline__ float halve(float x){return x/2;}
__device__ __noinline__ int only_int(int x, int y){return x/2+y;}
__device__ int (*other)(int,int) = only_int;
typedef float (*F)(float);
__device__ F ops[2] = {twice, halve};
__constant__ F cops[2] = {halve, twice};
struct Shape { __device__ virtual float area() = 0; __device__ virtual float edge() = 0;};
struct Square: Shape { float s; __device__ float area() override {return s*s;} __device__ float edge() override {return 4*s;} };
struct Disc: Shape { float s; __device__ float area() override {return 3.14f*s*s;} __device__ float edge() override {return 6.28f*s;} };
__global__ void make(Shape **p){ p[0]=new Square; p[1]=new Disc; }
__global__ void virt(Shape **p, float *o){ o[threadIdx.x]=p[threadIdx.x]->edge(); }
__global__ void tabled(float *o,int k){ o[threadIdx.x]=ops[k](o[0]); o[99]=cops[k](o[1]); }
__global__ void direct(float *o){ o[threadIdx.x]=twice(o[0])+weights[3]+weights[threadIdx.x]+limit+table[threadIdx.x]; atomicAdd(&counter,1); }
__global__ void talk(double *o,int k){ printf("k is %d\n",k); assert(k>0); o[0]=sin(o[1])/o[2];
 switch(k){case 0:o[3]=o[9];break;case 1:o[4]*=o[3];break;case 2:o[5]+=3;break;case 3:o[6]=o[7]*o[8];break;case 4:o[7]-=o[2];break;case 5:o[11]=1;break;case 6:o[12]=o[0]+o[2];break;case 7:o[22]=9;}}
