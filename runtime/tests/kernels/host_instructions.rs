//! The arithmetic that every x86-64 has gives on a GPU what it gives on the processor.

use crate::harness::agrees;
use chevrons::prelude::*;
use std::arch::x86_64::*;
use std::mem::transmute_copy;

type Vector = [u64; 2];

/// A test that lists expressions of the same two vectors, whose type it names.
macro_rules! instructions {
    ($test:ident, $values:expr, |$a:ident, $b:ident: $ty:ty| $($result:expr),*) => {
        #[test]
        fn $test() {
            const COUNT: usize = [$(stringify!($result)),*].len();
            fn all(pair: [Vector; 2]) -> [Vector; COUNT] {
                // SAFETY: any bits are a vector, and every x86-64 has these instructions.
                unsafe {
                    let [$a, $b]: [$ty; 2] = transmute_copy(&pair);
                    [$(transmute_copy(&$result)),*]
                }
            }
            let values = $values;
            let pairs = values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b]));
            agrees!(all, [Vector; 2] => [Vector; COUNT], pairs);
        }
    };
}

fn integers() -> Vec<Vector> {
    let counts = [0, 1, 15, 16, 31, 32, 63, 64, 1 << 32].map(|it| [it, 0x8000_7fff_0100_ff80]);
    let others = [
        [u64::MAX; 2],
        [0x8000_8000_8000_8000; 2],
        [0x0123_4567_89ab_cdef, 0xffff_8000_0000_7fff],
    ];
    [&counts[..], &others].concat()
}

const FLOATS: [f64; 12] = [
    0.0,
    -0.5,
    1.5,
    2.5,
    -7.75,
    2_147_483_647.4,
    2_147_483_647.5,
    -2_147_483_648.6,
    9.3e18,
    -9.3e18,
    f64::INFINITY,
    f64::NAN,
];

fn doubles() -> Vec<Vector> {
    Vec::from_iter(FLOATS.map(|it| [it.to_bits(), (-it).to_bits()]))
}

fn singles() -> Vec<Vector> {
    let pair = |it: f64| u64::from((it as f32).to_bits()) | u64::from((-it as f32).to_bits()) << 32;
    Vec::from_iter(FLOATS.map(|it| [pair(it), pair(it / 2.0)]))
}

instructions!(
    of_integers,
    integers(),
    |a, b: __m128i| _mm_madd_epi16(a, b),
    _mm_sad_epu8(a, b),
    _mm_packs_epi16(a, b),
    _mm_packs_epi32(a, b),
    _mm_packus_epi16(a, b),
    _mm_sll_epi16(a, b),
    _mm_sll_epi32(a, b),
    _mm_sll_epi64(a, b),
    _mm_srl_epi16(a, b),
    _mm_srl_epi32(a, b),
    _mm_srl_epi64(a, b),
    _mm_sra_epi16(a, b),
    _mm_sra_epi32(a, b)
);

instructions!(
    of_doubles,
    doubles(),
    |a, b: __m128d| _mm_cvtpd_epi32(a),
    _mm_cvttpd_epi32(a),
    [_mm_cvtsd_si64(a), _mm_cvttsd_si64(a)],
    [
        _mm_cvtsd_si32(a),
        _mm_cvttsd_si32(a),
        _mm_comieq_sd(a, b),
        _mm_ucomineq_sd(a, b)
    ],
    [
        _mm_comilt_sd(a, b),
        _mm_ucomile_sd(a, b),
        _mm_ucomigt_sd(a, b),
        _mm_comige_sd(a, b)
    ],
    _mm_cvtsd_ss(_mm_set1_ps(3.0), _mm_min_sd(a, _mm_set1_pd(1e30))),
    _mm_cmplt_sd(a, b)
);

instructions!(
    of_singles,
    singles(),
    |a, b: __m128| _mm_cvtps_epi32(a),
    _mm_cvttps_epi32(a),
    [_mm_cvtss_si64(a), _mm_cvttss_si64(a)],
    [
        _mm_cvtss_si32(a),
        _mm_cvttss_si32(a),
        _mm_ucomieq_ss(a, b),
        _mm_comineq_ss(a, b)
    ],
    [
        _mm_ucomilt_ss(a, b),
        _mm_comile_ss(a, b),
        _mm_comigt_ss(a, b),
        _mm_ucomige_ss(a, b)
    ]
);

fn carried<T: Default + Into<u64>>(step: impl Fn(&mut T) -> u8) -> Vector {
    let mut result = T::default();
    [step(&mut result).into(), result.into()]
}

instructions!(
    with_carries,
    integers(),
    |a, b: Vector| carried(|out| _addcarry_u64(b[1] as u8, a[0], b[0], out)),
    carried(|out| _subborrow_u64(b[1] as u8, a[0], b[0], out)),
    carried(|out| _addcarry_u32(a[0] as u8, a[1] as u32, b[0] as u32, out)),
    carried(|out| _subborrow_u32(a[0] as u8, a[1] as u32, b[0] as u32, out))
);
