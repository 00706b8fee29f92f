//! The mangler, against known names, `c++filt` and NVRTC.

mod cpp;
mod escapes;
mod known;
mod notation;
mod nvrtc;
mod random;
mod vectors;
