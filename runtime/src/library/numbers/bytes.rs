//! Numbers as arrays of bytes.

use super::kinds::Encoded;
use chevrons_macros::library;

#[library(extend)]
impl<T: Encoded<Bytes = [u8; N]>, const N: usize> Bytes for T {
    fn to_le_bytes(self) -> [u8; N] {
        split(intrinsic!(cpp_bits_as(self) -> T::Bits))
    }

    fn to_ne_bytes(self) -> [u8; N] {
        split(intrinsic!(cpp_bits_as(self) -> T::Bits))
    }

    fn to_be_bytes(self) -> [u8; N] {
        split(intrinsic!(cpp_bits_as(self) -> T::Bits).swap_bytes())
    }

    fn from_le_bytes(bytes: [u8; N]) -> T {
        intrinsic!(cpp_bits_as(join::<T::Bits, N>(bytes)) -> T)
    }

    fn from_ne_bytes(bytes: [u8; N]) -> T {
        intrinsic!(cpp_bits_as(join::<T::Bits, N>(bytes)) -> T)
    }

    fn from_be_bytes(bytes: [u8; N]) -> T {
        intrinsic!(cpp_bits_as(join::<T::Bits, N>(bytes).swap_bytes()) -> T)
    }
}

#[library(twin)]
fn split<T, const N: usize>(bits: T) -> [u8; N] {
    let mut bytes = [0u8; N];
    for i in 0..N {
        bytes[i] = intrinsic!(cast(intrinsic!(raw_shr(bits, 8 * i) -> T)) -> u8);
    }
    bytes
}

#[library(twin)]
fn join<T, const N: usize>(bytes: [u8; N]) -> T {
    let mut bits = intrinsic!(cast(0u8) -> T);
    for i in 0..N {
        let byte = intrinsic!(raw_shl(intrinsic!(cast(bytes[i]) -> T), 8 * i) -> T);
        bits = intrinsic!(raw_bitor(bits, byte) -> T);
    }
    bits
}
