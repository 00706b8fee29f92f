//! The one table of intrinsics: their types, their effects and their C++.

use super::{Feature, Type, words};

/// The threads that an operation waits for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Group {
    /// Those of its warp that give the same first operand: a mask, or a constant that picks the instruction.
    Warp,
    /// The 128 of its warpgroup.
    Warpgroup,
    /// The live ones of its block.
    Block,
    /// The live ones of its cluster.
    Cluster,
    /// The live ones of the grid.
    Grid,
    /// It is not known which.
    Unknown,
}

/// Among which threads a result is the same.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Spread {
    /// Those that give it the same operands.
    Operands,
    /// Those of a block.
    Block,
    /// Those of a warpgroup.
    Warpgroup,
    /// Those of a warp that take part.
    Warp,
    /// No two, for all that is known.
    Thread,
}

/// What an operation may do, besides giving its results.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Effects {
    /// It reads memory through a pointer among its operands.
    pub reads: bool,
    /// It writes memory in that way.
    pub writes: bool,
    /// It is an atomic step or a fence, by which threads can order their accesses or spin.
    pub orders: bool,
    /// It waits for other threads.
    pub waits: Option<Group>,
    /// It has to stay where it is, even if its results are not used.
    pub pinned: bool,
    /// How its results differ between threads.
    pub spread: Spread,
}

impl Effects {
    pub(super) const PURE: Effects = Effects {
        reads: false,
        writes: false,
        orders: false,
        waits: None,
        pinned: false,
        spread: Spread::Operands,
    };
    pub(super) const PER_THREAD: Effects = Effects::PURE.with(Spread::Thread);
    const PER_BLOCK: Effects = Effects::PURE.with(Spread::Block);
    pub(super) const OUTPUT: Effects = Effects {
        pinned: true,
        ..Effects::PURE
    };
    pub(super) const READS: Effects = Effects {
        reads: true,
        ..Effects::PER_THREAD
    };
    pub(super) const WRITES: Effects = Effects {
        writes: true,
        ..Effects::OUTPUT
    };
    const INPUT: Effects = Effects::OUTPUT.with(Spread::Thread);
    const COPIES: Effects = Effects::READS.or(Effects::WRITES);
    const ATOMIC: Effects = Effects {
        orders: true,
        ..Effects::COPIES
    };
    const EXCHANGE: Effects = Effects::waiting(Group::Warp, Spread::Thread);
    const VOTE: Effects = Effects::waiting(Group::Warp, Spread::Warp);
    const BARRIER: Effects = Effects::waiting(Group::Block, Spread::Block);
    const CLUSTER_BARRIER: Effects = Effects::waiting(Group::Cluster, Spread::Block);
    const ROLL_CALL: Effects = Effects::waiting(Group::Warpgroup, Spread::Warpgroup);
    const ALIGNED: Effects = Effects::EXCHANGE.or(Effects::COPIES);
    const PER_WARP: Effects = Effects::OUTPUT.with(Spread::Warp);
    /// A wait for a pipeline ends in the same way for all who wait for the same turn.
    const AWAITS: Effects = Effects::COPIES.with(Spread::Operands);
    const GRID_BARRIER: Effects = Effects::waiting(Group::Grid, Spread::Block);
    pub(super) const ANYTHING: Effects =
        Effects::ATOMIC.or(Effects::waiting(Group::Unknown, Spread::Thread));

    const fn with(self, spread: Spread) -> Effects {
        Effects { spread, ..self }
    }

    const fn waiting(group: Group, spread: Spread) -> Effects {
        Effects {
            waits: Some(group),
            spread,
            ..Effects::OUTPUT
        }
    }

    /// Those of doing both.
    pub const fn or(self, other: Effects) -> Effects {
        Effects {
            reads: self.reads || other.reads,
            writes: self.writes || other.writes,
            orders: self.orders || other.orders,
            waits: match (self.waits, other.waits) {
                (Some(a), Some(b)) if a as u8 >= b as u8 => self.waits,
                (_, None) => self.waits,
                (_, Some(_)) => other.waits,
            },
            pinned: self.pinned || other.pinned,
            spread: match self.spread as u8 >= other.spread as u8 {
                true => self.spread,
                false => other.spread,
            },
        }
    }
}

macro_rules! intrinsics {
    ($($name:ident $word:literal $signature:literal $effects:ident $($feature:ident)? $cpp:literal;)*) => {
        words! {
            /// An operation that is a function of the C++ support headers.
            Intrinsic { $($name $word)* }
        }

        impl Intrinsic {
            fn signature(self) -> &'static str {
                [$($signature),*][self as usize]
            }

            /// What it may do.
            pub fn effects(self) -> Effects {
                const EFFECTS: &[Effects] = &[$(Effects::$effects),*];
                EFFECTS[self as usize]
            }

            /// What a GPU must have for it.
            pub fn feature(self) -> Option<Feature> {
                const FEATURES: &[&[Feature]] = &[$(&[$(Feature::$feature)?]),*];
                FEATURES[self as usize].first().copied()
            }

            /// Its C++. `$1` is the second operand, `$s1` that as a signed number, and `$p1` that
            /// as a pointer to the generic type. `$q1` is one to its signed form, and `$m1` the
            /// memory that it is known to be in. `$#` is a number that no other call has.
            pub fn cpp(self) -> &'static str {
                [$($cpp),*][self as usize]
            }
        }
    };
}

// A signature has a letter for each operand, and then one for each result: `b` is bool, `h` i16,
// `w` i32, `l` i64, `s` f32, `d` f64 and `p` a pointer. One generic type is an integer at `I`,
// a float at `F`, and either at `N`. An atomic's last operands are its ordering and its scope.
// `N+` at the end of both sides is as many operands as results.
intrinsics! {
    ThreadIndex "thread_index" "w>w" PER_THREAD "thread_index($0)";
    BlockIndex "block_index" "w>w" PER_BLOCK "block_index($0)";
    BlockSize "block_size" "w>w" PURE "block_size($0)";
    GridSize "grid_size" "w>w" PURE "grid_size($0)";
    GlobalSize "global_size" "w>l" PURE "u64(grid_size($0)) * block_size($0)";
    // One of the first four, where the user's code has asked for it.
    Asked "asked" "w>w" PURE "$0";
    DynamicSharedBytes "dynamic_shared_bytes" ">l" PURE "dynamic_shared_bytes()";

    Barrier "barrier" ">" BARRIER "barrier()";
    AlignedBarrier "aligned_barrier" ">" BARRIER "aligned_barrier()";
    BarrierCount "barrier_count" "w>w" BARRIER "barrier_count($0 != 0)";
    BarrierAny "barrier_any" "w>w" BARRIER "barrier_any($0 != 0)";
    GridBarrier "grid_barrier" ">" GRID_BARRIER "grid_barrier()";

    LiveLanes "live_lanes" "w>w" VOTE "ballot($0, true)";
    Ballot "ballot" "ww>w" VOTE "ballot($0, $1 != 0)";
    VoteAll "vote_all" "ww>w" VOTE "vote_all($0, $1 != 0)";
    VoteAny "vote_any" "ww>w" VOTE "vote_any($0, $1 != 0)";
    WarpBarrier "warp_barrier" "w>" VOTE "warp_barrier($0)";
    MatchAny "match_any" "wI>w" EXCHANGE "match_any($0, $1)";
    MatchAll "match_all" "wI>w" VOTE "match_all($0, $1)";
    Shuffle "shuffle" "wNl>N" EXCHANGE "shuffle($0, $1, $2)";
    ShuffleUp "shuffle_up" "wNl>N" EXCHANGE "shuffle_up($0, $1, $2)";
    ShuffleDown "shuffle_down" "wNl>N" EXCHANGE "shuffle_down($0, $1, $2)";
    ShuffleXor "shuffle_xor" "wNl>N" EXCHANGE "shuffle_xor($0, $1, $2)";
    WarpSum "warp_sum" "wN>N" VOTE "warp_sum($0, $1)";
    WarpMin "warp_min" "wN>N" VOTE "warp_min($0, $1)";
    WarpMax "warp_max" "wN>N" VOTE "warp_max($0, $1)";
    WarpSignedMin "warp_smin" "wI>I" VOTE "warp_min($0, $s1)";
    WarpSignedMax "warp_smax" "wI>I" VOTE "warp_max($0, $s1)";
    WarpAnd "warp_and" "wI>I" VOTE "warp_and($0, $1)";
    WarpOr "warp_or" "wI>I" VOTE "warp_or($0, $1)";
    WarpXor "warp_xor" "wI>I" VOTE "warp_xor($0, $1)";

    // Whether the whole group is here with the same second operand. The first is zero.
    WholeWarp "whole_warp" "wl>w" VOTE "whole_warp($#, $1)";
    WholeWarpgroup "whole_warpgroup" "wl>w" ROLL_CALL "whole_warpgroup(roll_calls(), $#, $1)";
    // This one is a barrier too.
    WholeBlock "whole_block" "wl>w" BARRIER "whole_block(block_mark(), $#, $1)";
    WarpgroupBarrier "warpgroup_barrier" ">" ROLL_CALL "named_barrier(8 + threadIdx.x / 128, 128)";
    NamedBarrier "named_barrier" "ww>" ATOMIC "named_barrier($0, $1)";
    NamedArrive "named_arrive" "ww>" ATOMIC "named_arrive($0, $1)";
    WarpIndex "warp_index" ">w" PER_WARP "__shfl_sync(~0u, threadIdx.x / 32, 0)";

    // From here on, an address in shared memory is a word from this.
    SharedAddress "shared_address" "p>w" PURE "shared_address($0)";
    // A thread takes the memory of a site that it may come to only once.
    TakeSite "take_site" "p>" OUTPUT "";
    // It follows ordinary writes to a tile.
    ProxyFence "proxy_fence" ">" WRITES "proxy_fence()";

    // The first operand of a product is a `Product`. `cpp/tensor.rs` prints those that have no text.
    Mma "mma" "wwwwwwwN+>N+" EXCHANGE Mma "";
    LoadMatrices "load_matrices" "ww>wwww" ALIGNED Mma "load_matrices<$0>($1)";
    StoreMatrices "store_matrices" "wwwwww>" ALIGNED Tma "store_matrices($1, $2, $3, $4, $5)";
    Wgmma "wgmma" "wllN+>N+" ALIGNED Wgmma "";
    WgmmaFromRegisters "wgmma_from_registers" "wlwwwwN+>N+" ALIGNED Wgmma "";
    WgmmaFence "wgmma_fence" "w>" ALIGNED Wgmma "wgmma_fence()";
    WgmmaCommit "wgmma_commit" "w>" ALIGNED Wgmma "wgmma_commit()";
    WgmmaWait "wgmma_wait" "w>" ALIGNED Wgmma "wgmma_wait<$0>()";
    // The same values, which NVRTC must have at this point, and cannot use before it.
    Hold "hold" "N+>N+" INPUT "";
    // The number that is asked for, and the number that the kernel starts with once that is known.
    SetRegisters "set_registers" "ww>" OUTPUT "set_registers<$0, $1>()";

    IsGlobal "is_global" "p>w" PURE "__isGlobal($0)";
    CopyAsync "copy_async" "wpw>" COPIES AsyncCopy "copy_async($0, $1, $2)";
    CopyCommit "copy_commit" ">" COPIES AsyncCopy "copy_commit()";
    CopyWait "copy_wait" "w>" COPIES AsyncCopy "copy_wait<$0>()";

    // These start with the number of axes, and end with five coordinates. A load has a barrier and a mask of blocks.
    TensorLoad "tensor_load" "wwpwwwwwww>" COPIES Tma "tensor_load<$0>($1, $2, $3, $4, $5, $6, $7, $8, $9)";
    TensorStore "tensor_store" "wwpwwwww>" COPIES Tma "tensor_store<$0>($1, $2, $3, $4, $5, $6, $7)";
    BulkCommit "bulk_commit" ">" COPIES Tma "bulk_commit()";
    BulkWait "bulk_wait" "ww>" COPIES Tma "bulk_wait<$0, $1>()";
    Arrive "arrive" "w>" ATOMIC Tma "arrive($0)";
    ArriveAt "arrive_at" "ww>" ATOMIC Tma "arrive_at($0, $1)";
    ArriveExpecting "arrive_expecting" "ww>" ATOMIC Tma "arrive_expecting($0, $1)";
    TryWait "try_wait" "www>w" ATOMIC Tma "try_wait($0, $1, $2)";

    // These take a pipeline's header, its number of stages and a turn. `pipeline.cuh` describes them.
    AwaitStage "await_stage" "www>w" AWAITS Tma "await_stage($0, $1, $2)";
    AwaitRoom "await_room" "www>w" AWAITS Tma "await_room($0, $1, $2)";
    FillStage "fill_stage" "wwwww>" COPIES Tma "fill_stage($0, $1, $2, $3, $4)";
    ClosePipeline "close_pipeline" "wwww>" COPIES Tma "close_pipeline($0, $1, $2, $3)";
    RetireConsumer "retire_consumer" "wwww>" COPIES Tma "retire_consumer($0, $1, $2, $3)";
    NoteTurn "note_turn" "www>" COPIES Tma "note_turn($0, $1, $2)";
    // Before those it takes the lanes that are known to do it together: 1 or 32.
    ReleaseStage "release_stage" "wwwwww>" COPIES Tma "release_stage<$0>($1, $2, $3, $4, $5)";

    // The pass `positions` gives the answer.
    ClusterSize "cluster_size" "w>w" PURE "1u";
    ClusterBarrier "cluster_barrier" ">" CLUSTER_BARRIER Clusters "cluster_barrier()";
    IsShared "is_shared" "p>w" PURE "is_shared($0)";
    MapShared "map_shared" "pw>p" PURE Clusters "map_shared($0, $1)";

    Fence "fence" "ww>" ATOMIC "fence($0, $1)";
    AtomicLoad "atomic_load" "pww>N" ATOMIC "atomic_load<$m0>($p0, $1, $2)";
    AtomicStore "atomic_store" "pNww>" ATOMIC "atomic_store<$m0>($p0, $1, $2, $3)";
    AtomicSwap "atomic_swap" "pNww>N" ATOMIC "atomic_swap<$m0>($p0, $1, $2, $3)";
    AtomicCas "atomic_cas" "pNNwww>N" ATOMIC "atomic_cas<$m0>($p0, $1, $2, $3, $4, $5)";
    // An exchange that is made again if it fails, which it does only when another thread has got on.
    AtomicRetry "atomic_retry" "pNNwww>N" ATOMIC "atomic_cas<$m0>($p0, $1, $2, $3, $4, $5)";
    AtomicAdd "atomic_add" "pNww>N" ATOMIC "atomic_add<$m0>($p0, $1, $2, $3)";
    AtomicAddF16 "atomic_add_f16" "phww>h" ATOMIC "atomic_add_f16((u16*)$0, $1, $2, $3)";
    AtomicAddBf16 "atomic_add_bf16" "phww>h" ATOMIC "atomic_add_bf16((u16*)$0, $1, $2, $3)";
    AtomicAddF16x2 "atomic_add_f16x2" "pwww>w" ATOMIC "atomic_add_f16x2((u32*)$0, $1, $2, $3)";
    AtomicAddBf16x2 "atomic_add_bf16x2" "pwww>w" ATOMIC "atomic_add_bf16x2((u32*)$0, $1, $2, $3)";
    AtomicMin "atomic_min" "pIww>I" ATOMIC "atomic_min($p0, $1, $2, $3)";
    AtomicMax "atomic_max" "pIww>I" ATOMIC "atomic_max($p0, $1, $2, $3)";
    AtomicSignedMin "atomic_smin" "pIww>I" ATOMIC "atomic_min($q0, $s1, $2, $3)";
    AtomicSignedMax "atomic_smax" "pIww>I" ATOMIC "atomic_max($q0, $s1, $2, $3)";
    AtomicAnd "atomic_and" "pIww>I" ATOMIC "atomic_and<$m0>($p0, $1, $2, $3)";
    AtomicOr "atomic_or" "pIww>I" ATOMIC "atomic_or<$m0>($p0, $1, $2, $3)";
    AtomicXor "atomic_xor" "pIww>I" ATOMIC "atomic_xor<$m0>($p0, $1, $2, $3)";
    CasAnywhere "cas_anywhere" "pIIwww>I" ATOMIC "cas_anywhere($p0, $1, $2, $3, $4, $5)";

    LoadOnce "load_once" "p>N" READS "load_once($p0)";
    LoadGlobalOnce "load_global_once" "p>N" READS "load_global_once($p0)";

    // These take an image's object and three coordinates. Before those come constants: the number
    // of axes, and the bytes of a surface's texel. No pointer reaches an image's memory.
    TextureRead "texture_read" "wlsss>ssss" PURE "texture_read<$0>($1, $2, $3, $4)";
    SurfaceRead "surface_read" "wwlwww>wwww" INPUT "surface_read<$0, $1>($2, $3, $4, $5)";
    SurfaceWrite "surface_write" "wwlwwwwwww>" OUTPUT "surface_write<$0, $1>($2, $3, $4, $5, $6, $7, $8, $9)";

    // The last operand is the alignment, a constant.
    Copy "copy" "ppll>" COPIES "copy_bytes<$3>($0, $1, $2)";
    Move "move" "ppll>" COPIES "move_bytes<$3>($0, $1, $2)";
    Fill "fill" "pwll>" WRITES "fill_bytes<$3>($0, $1, $2)";
    CompareBytes "compare_bytes" "ppl>w" READS "compare_bytes($0, $1, $2)";
    DataOffset "data_offset" "p>l" PER_THREAD "data_offset($0)";
    TextWord "text_word" "pll>l" READS "text_word($0, $1, $2)";
    StackPosition "stack_position" ">w" OUTPUT "stack_position()";
    WaitsInVain "waits_in_vain" "p>b" COPIES "waits_in_vain(launch, (u32*)$0)";
    // It is a hint for the innermost loop around it. Zero means fully.
    Unroll "unroll" "w>" OUTPUT "";
    // It says that the panic after it is that of a bounds check.
    ViewOffset "view_offset" "l>l" PURE "$0";
    BadIndex "bad_index" ">" OUTPUT "";
    // Whether two pointers are plainly offsets from one. The pass `same_base` gives the answer.
    SameBase "same_base" "pp>w" PURE "0u";

    CountOnes "count_ones" "I>I" PURE "count_ones($0)";
    LeadingZeros "leading_zeros" "I>I" PURE "leading_zeros($0)";
    TrailingZeros "trailing_zeros" "I>I" PURE "trailing_zeros($0)";
    ReverseBits "reverse_bits" "I>I" PURE "reverse_bits($0)";
    SwapBytes "swap_bytes" "I>I" PURE "swap_bytes($0)";

    Negate "fneg" "F>F" PURE "-$0";
    Abs "abs" "F>F" PURE "float_abs($0)";
    Floor "floor" "F>F" PURE "float_floor($0)";
    Ceil "ceil" "F>F" PURE "float_ceil($0)";
    Round "round" "F>F" PURE "float_round($0)";
    RoundTiesEven "round_ties_even" "F>F" PURE "float_round_ties_even($0)";
    Trunc "ftrunc" "F>F" PURE "float_trunc($0)";
    Sqrt "sqrt" "F>F" PURE "float_sqrt($0)";
    Min "fmin" "FF>F" PURE "float_min($0, $1)";
    Max "fmax" "FF>F" PURE "float_max($0, $1)";
    CopySign "copysign" "FF>F" PURE "float_copysign($0, $1)";
    AbsSub "abs_sub" "FF>F" PURE "float_abs_sub($0, $1)";
    MulAdd "mul_add" "FFF>F" PURE "float_mul_add($0, $1, $2)";
    PowI "powi" "Fw>F" PURE "float_powi($0, $s1)";
    Scale "ldexp" "Fw>F" PURE "float_ldexp($0, $s1)";
    Pow "powf" "FF>F" PURE "float_powf($0, $1)";
    Hypot "hypot" "FF>F" PURE "float_hypot($0, $1)";
    Atan2 "atan2" "FF>F" PURE "float_atan2($0, $1)";
    Cbrt "cbrt" "F>F" PURE "float_cbrt($0)";
    Erf "erf" "F>F" PURE "float_erf($0)";
    Erfc "erfc" "F>F" PURE "float_erfc($0)";
    Exp "exp" "F>F" PURE "float_exp($0)";
    Exp2 "exp2" "F>F" PURE "float_exp2($0)";
    Exp10 "exp10" "F>F" PURE "float_exp10($0)";
    ExpM1 "exp_m1" "F>F" PURE "float_exp_m1($0)";
    Ln "ln" "F>F" PURE "float_ln($0)";
    Ln1p "ln_1p" "F>F" PURE "float_ln_1p($0)";
    Log2 "log2" "F>F" PURE "float_log2($0)";
    Log10 "log10" "F>F" PURE "float_log10($0)";
    Sin "sin" "F>F" PURE "float_sin($0)";
    Cos "cos" "F>F" PURE "float_cos($0)";
    Tan "tan" "F>F" PURE "float_tan($0)";
    Asin "asin" "F>F" PURE "float_asin($0)";
    Acos "acos" "F>F" PURE "float_acos($0)";
    Atan "atan" "F>F" PURE "float_atan($0)";
    Sinh "sinh" "F>F" PURE "float_sinh($0)";
    Cosh "cosh" "F>F" PURE "float_cosh($0)";
    Tanh "tanh" "F>F" PURE "float_tanh($0)";
    Asinh "asinh" "F>F" PURE "float_asinh($0)";
    Acosh "acosh" "F>F" PURE "float_acosh($0)";
    Atanh "atanh" "F>F" PURE "float_atanh($0)";

    // A 16-bit float is its bits, and a pair of them is a word.
    F16ToF32 "f16_to_f32" "h>s" PURE "f16_to_f32($0)";
    F32ToF16 "f32_to_f16" "s>h" PURE "f32_to_f16($0)";
    F64ToF16 "f64_to_f16" "d>h" PURE "f64_to_f16($0)";
    Bf16ToF32 "bf16_to_f32" "h>s" PURE "bf16_to_f32($0)";
    F32ToBf16 "f32_to_bf16" "s>h" PURE "f32_to_bf16($0)";
    F32ToF16x2 "f32_to_f16x2" "ss>w" PURE "f32_to_f16x2($0, $1)";
    F32ToBf16x2 "f32_to_bf16x2" "ss>w" PURE "f32_to_bf16x2($0, $1)";
    F16x2Min "f16x2_min" "ww>w" PURE "f16x2_extreme<false>($0, $1)";
    F16x2Max "f16x2_max" "ww>w" PURE "f16x2_extreme<true>($0, $1)";
    Bf16x2Min "bf16x2_min" "ww>w" PURE "bf16x2_extreme<false>($0, $1)";
    Bf16x2Max "bf16x2_max" "ww>w" PURE "bf16x2_extreme<true>($0, $1)";
    F16Add "f16_add" "hh>h" PURE "f16_add($0, $1)";
    F16Sub "f16_sub" "hh>h" PURE "f16_sub($0, $1)";
    F16Mul "f16_mul" "hh>h" PURE "f16_mul($0, $1)";
    F16Fma "f16_fma" "hhh>h" PURE "f16_fma($0, $1, $2)";
    F16x2Add "f16x2_add" "ww>w" PURE "f16x2_add($0, $1)";
    F16x2Sub "f16x2_sub" "ww>w" PURE "f16x2_sub($0, $1)";
    F16x2Mul "f16x2_mul" "ww>w" PURE "f16x2_mul($0, $1)";
    F16x2Fma "f16x2_fma" "www>w" PURE "f16x2_fma($0, $1, $2)";
    Bf16Add "bf16_add" "hh>h" PURE "bf16_add($0, $1)";
    Bf16Sub "bf16_sub" "hh>h" PURE "bf16_sub($0, $1)";
    Bf16Mul "bf16_mul" "hh>h" PURE "bf16_mul($0, $1)";
    Bf16Fma "bf16_fma" "hhh>h" PURE "bf16_fma($0, $1, $2)";
    Bf16x2Add "bf16x2_add" "ww>w" PURE "bf16x2_add($0, $1)";
    Bf16x2Sub "bf16x2_sub" "ww>w" PURE "bf16x2_sub($0, $1)";
    Bf16x2Mul "bf16x2_mul" "ww>w" PURE "bf16x2_mul($0, $1)";
    Bf16x2Fma "bf16x2_fma" "www>w" PURE "bf16x2_fma($0, $1, $2)";

    // The first operand is the number of bits in the exponent. The others have two numbers.
    F32ToFp8x2 "f32_to_fp8x2" "wss>h" PURE "f32_to_fp8x2<$0>($1, $2)";
    Fp8x2ToF16x2 "fp8x2_to_f16x2" "wh>w" PURE "fp8x2_to_f16x2<$0>($1)";

    FastRecip "fast_recip" "s>s" PURE "fast_recip($0)";
    FastSqrt "fast_sqrt" "s>s" PURE "fast_sqrt($0)";
    FastRsqrt "fast_rsqrt" "s>s" PURE "fast_rsqrt($0)";
    FastExp2 "fast_exp2" "s>s" PURE "fast_exp2($0)";
    FastLog2 "fast_log2" "s>s" PURE "fast_log2($0)";
    FastSin "fast_sin" "s>s" PURE "fast_sin($0)";
    FastCos "fast_cos" "s>s" PURE "fast_cos($0)";
    FastTanh "fast_tanh" "s>s" PURE "fast_tanh($0)";
    FastDiv "fast_div" "ss>s" PURE "fast_div($0, $1)";
}

impl Intrinsic {
    /// Whether each operand has the generic type, and whether the result has.
    pub fn generic_places(self) -> (impl Iterator<Item = bool>, bool) {
        let (before, after) = self.signature().split_once('>').unwrap_or_default();
        let is_generic = |letter: char| letter.is_ascii_uppercase();
        (
            before.chars().map(is_generic),
            after.starts_with(is_generic),
        )
    }

    /// `None` if it cannot have these types. Otherwise the generic type, if it has one.
    pub fn check(self, operands: &[Type], results: &[Type]) -> Option<Option<Type>> {
        let (before, after) = self.signature().split_once('>')?;
        let (before, repeats) = match before.strip_suffix('+') {
            Some(before) => (before, results.len().checked_sub(1)?),
            None => (before, 0),
        };
        let after = after.trim_end_matches('+');
        if (before.len() + repeats, after.len() + repeats) != (operands.len(), results.len()) {
            return None;
        }
        let mut generic = None;
        let more = || std::iter::repeat_n('N', repeats);
        let letters = (before.chars().chain(more())).chain(after.chars().chain(more()));
        let mut fits = |(letter, &ty): (char, &Type)| match letter {
            'b' => ty == Type::Bool,
            'h' => ty == Type::I16,
            'w' => ty == Type::I32,
            'l' => ty == Type::I64,
            's' => ty == Type::F32,
            'd' => ty == Type::F64,
            'p' => ty == Type::Ptr,
            _ if matches!(ty, Type::Bool | Type::Ptr) => false,
            'I' if ty.is_float() => false,
            'F' if !ty.is_float() => false,
            _ => *generic.get_or_insert(ty) == ty,
        };
        let all_fit = letters.zip(operands.iter().chain(results)).all(&mut fits);
        all_fit.then_some(generic)
    }
}
