// The first space of the next line is a non-breaking one, as on a web page.
__global__ void unfit_space(int* y) { *y = 1; }
