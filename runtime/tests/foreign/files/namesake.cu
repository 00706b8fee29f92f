// It has the words of hidden.cu, and none of its variables.
__device__ int namesake(int anonymous, int kept) {
    int in_plain = anonymous, in_static = kept;
    return in_plain * in_static;
}
