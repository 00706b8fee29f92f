//! The methods that every kind of view has, on the host and in kernels.

/// Implements them for a type with a field `axes`, and a method `part` that takes an offset and axes.
/// `$wrap` is the form of a result that can fail, and `$finish` makes that of a `Result`.
macro_rules! parts {
    ($view:ident, $wrap:ident, $finish:path, $failure:literal) => {
        impl<'a, T, const D: usize> $view<'a, T, D> {
            /// The length along each axis.
            #[inline(always)]
            pub fn shape(&self) -> [usize; D] {
                self.axes.shape
            }

            /// How many elements lie between neighbours along each axis.
            #[inline(always)]
            pub fn strides(&self) -> [usize; D] {
                self.axes.strides
            }

            /// The number of elements.
            #[inline(always)]
            pub fn len(&self) -> usize {
                self.axes.len()
            }

            /// Whether there are no elements.
            #[inline(always)]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// The block that has a range of each axis, as in `v.slice([2..4, 0..8])`.
            ///
            #[doc = $failure]
            ///
            /// If a range is out of bounds.
            #[inline(always)]
            #[track_caller]
            pub fn slice(self, ranges: [std::ops::Range<usize>; D]) -> $wrap<Self> {
                $finish((self.axes.slice(ranges)).map(|(at, axes)| self.part(at, axes)))
            }

            /// The first element along each axis, and then one in every so many.
            ///
            #[doc = $failure]
            ///
            /// If a step is zero.
            #[inline(always)]
            #[track_caller]
            pub fn step_by(self, steps: [usize; D]) -> $wrap<Self> {
                $finish((self.axes.step_by(steps)).map(|(at, axes)| self.part(at, axes)))
            }

            /// The same elements, with the axes in reverse order.
            #[inline(always)]
            #[must_use]
            pub fn transpose(self) -> Self {
                let axes = self.axes.transpose();
                self.part(0, axes)
            }

            /// The same elements, with this view's axis `axes[i]` as axis `i`.
            ///
            #[doc = $failure]
            ///
            /// Unless each axis is named once.
            #[inline(always)]
            #[track_caller]
            pub fn permute(self, axes: [usize; D]) -> $wrap<Self> {
                $finish((self.axes.permute(axes)).map(|(at, axes)| self.part(at, axes)))
            }
        }

        impl<T, const D: usize> std::fmt::Debug for $view<'_, T, D> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                (f.debug_struct(stringify!($view)).field("shape", &self.axes.shape))
                    .field("strides", &self.axes.strides)
                    .finish_non_exhaustive()
            }
        }

        parts!(@ $view, $wrap, $finish, $failure, row 0, 2 1, 3 2, 4 3, 5 4, 6 5);
        parts!(@ $view, $wrap, $finish, $failure, column 1, 2 1);
    };
    (@ $view:ident, $wrap:ident, $finish:path, $failure:literal, $name:ident $axis:literal, $($from:literal $to:literal),*) => {$(
        impl<'a, T> $view<'a, T, $from> {
            #[doc = concat!("The elements that have `index` along axis ", $axis, ".")]
            ///
            #[doc = $failure]
            ///
            /// If `index` is out of bounds.
            #[inline(always)]
            #[track_caller]
            pub fn $name(self, index: usize) -> $wrap<$view<'a, T, $to>> {
                $finish((self.axes.fix($axis, index)).map(|(at, axes)| self.part(at, axes)))
            }
        }
    )*};
}
pub(crate) use parts;
