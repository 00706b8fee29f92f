//! The procedural macros, documented here so that their examples can use the runtime.

/// Declares a kernel: a function that a grid of threads runs, on a GPU or on the CPU.
///
/// It returns `()`, is started with [`launch!`], and may be generic over types and constants.
///
/// | Parameter | Launch argument |
/// |---|---|
/// | a [`Value`](crate::Value) | the value |
/// | `&[T]`, `*const T` | `&buffer`, `buffer.slice(a..b)` |
/// | [`SliceMut<T>`](crate::SliceMut), `*mut T` | `&mut buffer`, `buffer.slice_mut(a..b)` |
/// | `&T`, `&mut T`, `&mut [T]`: the thread's own, in a launch [`over`](crate::over) | `buffer.each()`, `buffer.each_mut()`, `buffer.chunks_mut(n)` |
/// | [`View<T, D>`](crate::View), [`ViewMut<T, D>`](crate::ViewMut) | `buffer.view(shape)?`, `buffer.view_mut(shape)?` |
/// | `Option<&[T]>`, `Option<SliceMut<T>>` | `Some(&buffer)`, `Some(&mut buffer)`, `None` |
/// | a struct `S` that derives [`Arguments`] | `SArgs { .. }` |
/// | a type bounded by `Fn` | a `move` closure, a function or a [`device_fn!`] |
///
/// | Option | Meaning |
/// |---|---|
/// | `max_threads = 256` | Larger blocks are an error, and the compiler may use more registers. |
/// | `min_blocks = 2` | The compiler aims to fit this many blocks on a multiprocessor. |
/// | `cluster = 2` | So many neighbouring blocks along `x` run together, as a [`cluster`](crate::cluster). |
/// | `fmad` | `a * b + c` may be fused, and so round differently from Rust. |
/// | `fast_math` | That, and division, roots and transcendental functions may be approximate. |
/// | `name = "k"` | The device name is this, and is not mangled. |
/// | `unchecked` | The GPU checks no index, in callees either. The kernel must be an `unsafe fn`. |
///
/// `#[specialise]` on a parameter compiles its value, or a slice's length, into the code that a
/// launch gets. Each new value costs a compilation.
///
/// With `source`, `ptx`, `cubin` or `fatbin = "file"`, an `unsafe fn` with no body binds a kernel of that file.
/// The manual's page on foreign code has its options and types.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel(max_threads = 256)]
/// fn scale<const BY: u32>(values: SliceMut<u32>) {
///     let i = global_idx().x;
///     if i < values.len() {
///         values[i] *= BY;
///     }
/// }
///
/// let mut values = Buffer::from_slice(&[1, 2, 3])?;
/// launch!(scale::<10><<<1, 256>>>(&mut values))?;
/// assert_eq!(values.to_vec()?, [10, 20, 30]);
/// # Ok::<(), chevrons::Error>(())
/// ```
pub use chevrons_macros::kernel;

/// Gives code the syntax of a kernel's body, or makes a static a device variable.
///
/// A kernel can call any function. This is needed only to index a [`SliceMut`](crate::SliceMut),
/// for [`atomic!`](crate::atomic), `#[unroll]` and printing. It goes on a function, or on an `impl`,
/// trait or inline module for all the functions in it, and makes them `#[inline]`. The documentation of
/// `SliceMut` has the limits of such code.
///
/// With `source` or `ptx = "file"` it binds a device function of that file, as [`macro@kernel`] does a kernel, and on a
/// static it binds a [`ForeignVariable`](crate::ForeignVariable).
///
/// ```
/// use chevrons::prelude::*;
///
/// #[device]
/// fn square(values: SliceMut<usize>, i: usize) {
///     values[i] = i * i;
/// }
///
/// #[kernel]
/// fn squares(out: SliceMut<usize>) {
///     square(out, thread_idx().x);
/// }
///
/// let mut out = Buffer::zeroed(4)?;
/// launch!(squares<<<1, 4>>>(&mut out))?;
/// assert_eq!(out.to_vec()?, [0, 1, 4, 9]);
/// # Ok::<(), chevrons::Error>(())
/// ```
pub use chevrons_macros::device;

/// Derives [`Element`](trait@crate::Element), which has an example, for a struct or an enum without
/// fields.
pub use chevrons_macros::Element;

/// Lets a kernel take a struct whose fields are each of any kind that a parameter can be.
///
/// Beside a struct `Scene` it declares `SceneArgs`, which has the same fields and holds an argument
/// for each. That is what a launch takes. An optional slice there is an `Option` of a reference to a
/// whole [`Buffer`](crate::Buffer), so that `None` needs no type. A field can be `#[specialise]`.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[derive(Clone, Copy, Arguments)]
/// struct Sparse<'a> {
///     starts: &'a [usize],
///     values: &'a [f32],
///     scale: f32,
/// }
///
/// #[kernel]
/// fn row_sums(matrix: Sparse, sum: &mut f32) {
///     let row = global_idx().x;
///     let values = &matrix.values[matrix.starts[row]..matrix.starts[row + 1]];
///     *sum = matrix.scale * values.iter().sum::<f32>();
/// }
///
/// let (starts, values) = (Buffer::from_slice(&[0, 2, 3])?, Buffer::from_slice(&[1.0, 2.0, 4.0])?);
/// let (matrix, mut sums) = (SparseArgs { starts: &starts, values: &values, scale: 10.0 }, Buffer::zeroed(2)?);
/// launch!(row_sums<<<over(2)>>>(matrix, sums.each_mut()))?;
/// assert_eq!(sums.to_vec()?, [30.0, 40.0]);
/// # Ok::<(), chevrons::Error>(())
/// ```
pub use chevrons_macros::Arguments;

/// Starts a kernel: `launch!(k::<T, 4><<<grid, block, shared_bytes, &stream>>>(arguments))`. The
/// last two values between the chevrons are optional. `<<<over(n), &stream>>>`, with or without the
/// stream, starts [a thread for each position](crate::over).
///
/// It runs on the device of its stream and buffers, or on the current one if it has neither.
///
/// A dimension is any primitive integer, or a tuple of two or three. A grid with a zero does
/// nothing. The result is an `Err` for a shape or argument that the device cannot take; a panic in
/// the kernel comes later, from the first wait that depends on the launch.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn fill(value: u8, out: SliceMut<u8>) {
///     out[global_idx().y * global_dim().x + global_idx().x] = value;
/// }
///
/// let (stream, mut out) = (Stream::new()?, Buffer::zeroed(8)?);
/// launch!(fill<<<(1, 2), 4, 0, &stream>>>(7, &mut out))?;
/// assert_eq!(out.to_vec()?, [7; 8]);
/// # Ok::<(), chevrons::Error>(())
/// ```
pub use chevrons_macros::launch;

/// The [`&'static Kernel`](crate::Kernel) of a kernel, or of one instantiation of a generic one.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn store<const N: u32>(out: SliceMut<u32>) {
///     out[0] = N;
/// }
///
/// assert_ne!(kernel_of!(store::<1>), kernel_of!(store::<2>));
/// assert!(kernel_of!(store::<1>).cuda_source()?.contains("__global__"));
/// # Ok::<(), chevrons::Error>(())
/// ```
pub use chevrons_macros::kernel_of;

/// A `move` closure whose body has the syntax that [`#[device]`](macro@device) gives. A closure that
/// needs none of that can be passed to a kernel as it is.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn each(f: impl Fn(SliceMut<u32>, usize), out: SliceMut<u32>) {
///     f(out, thread_idx().x);
/// }
///
/// let (value, mut out) = (7, Buffer::zeroed(2)?);
/// launch!(each<<<1, 2>>>(device_fn!(|out: SliceMut<u32>, i: usize| out[i] = value), &mut out))?;
/// assert_eq!(out.to_vec()?, [7, 7]);
/// # Ok::<(), chevrons::Error>(())
/// ```
pub use chevrons_macros::device_fn;

/// Compiles the kernels that this crate instantiates. Every other macro of `chevrons` does that too,
/// so this is for a crate that has none, and calls a library's generic function that launches.
///
/// ```
/// chevrons::embed_kernels!();
/// ```
pub use chevrons_macros::embed_kernels;
