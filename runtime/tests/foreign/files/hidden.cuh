#define OF_A_HEADER static

template <int Start> struct Boxed {
    int value = Start;
};
