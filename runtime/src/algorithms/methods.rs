//! The algorithms as methods of buffers and of their parts.

use super::{histogram, map, merge_sort, radix, reduce::reduce, scan::scan, select};
use crate::{Buffer, BufferSlice, BufferSliceMut, Error, Result, SortKey, Storable, Value};
use std::cmp::Ordering;
use std::iter::{Sum, empty};

/// Gives methods to a buffer, and with a short form of their docs to its parts.
macro_rules! methods {
    ([$($part:ident),*] $methods:tt) => {
        methods!(@buffer $methods);
        $(methods!(@part $part $methods);)*
    };
    (@buffer {$($(#[$doc:meta])* fn $name:ident[$($generics:tt)*]($($parameters:tt)*) -> $result:ty, [$($bounds:tt)*] $body:block)*}) => {
        impl<T: Storable> Buffer<T> {$(
            $(#[$doc])*
            pub fn $name<$($generics)*>($($parameters)*) -> Result<$result> where $($bounds)* $body
        )*}
    };
    (@part $part:ident {$($(#[$doc:meta])* fn $name:ident[$($generics:tt)*]($($parameters:tt)*) -> $result:ty, [$($bounds:tt)*] $body:block)*}) => {
        impl<T: Storable> $part<'_, T> {$(
            #[doc = concat!("[`Buffer::", stringify!($name), "`], of this part.")]
            pub fn $name<$($generics)*>($($parameters)*) -> Result<$result> where $($bounds)* $body
        )*}
    };
}

methods!([BufferSlice, BufferSliceMut] {
    /// A new buffer of what `f` gives for each element.
    ///
    /// Like the other algorithms, this runs kernels that are compiled with your crate. If that uses no
    /// other macro of `chevrons`, it needs the line [`chevrons::embed_kernels!();`](crate::embed_kernels).
    /// Each is ordered like a launch, in the default stream or that of a [`Stream::scope`](crate::Stream::scope).
    /// Lengths and counts may be beyond 2³².
    ///
    /// ```
    /// chevrons::embed_kernels!();
    ///
    /// let values = chevrons::Buffer::from_slice(&[1, 2, 3])?;
    /// assert_eq!(values.map(|x| x * x)?.to_vec()?, [1, 4, 9]);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A panic in `f` comes from the first wait, and leaves zeros. Those need not be a value of a struct
    /// or an enum. So for those it comes from this call, which waits if `f` can panic, and which in a
    /// graph also runs `f` at once.
    fn map[U: Storable](&self, f: impl Fn(&T) -> U + Value) -> Buffer<U>, [] {
        map::map(self.slice(..), f)
    }

    /// Waits for `init` combined with all the elements, in their order. `combine` need only be
    /// associative. Neighbours are combined in pairs, and then those results, on every device, so floats
    /// always give the same bits.
    ///
    /// ```
    /// chevrons::embed_kernels!();
    ///
    /// let values = chevrons::Buffer::from_slice(&[2, 3, 4])?;
    /// assert_eq!(values.reduce(10, |a, b| a * b)?, 240);
    /// assert_eq!(values.map_reduce(|x| x * x, 0, |a, b| a + b)?, 29);
    /// assert_eq!((values.sum()?, values.max()?, values.position_min()?), (9, Some(4), Some(0)));
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    fn reduce[](&self, init: T, combine: impl Fn(T, T) -> T + Value) -> T, [] {
        self.map_reduce(|item| *item, init, combine)
    }

    /// [`reduce`](Self::reduce) of what `f` gives for each element, with no buffer of those.
    fn map_reduce[U: Storable](&self, f: impl Fn(&T) -> U + Value, init: U, combine: impl Fn(U, U) -> U + Value) -> U, [] {
        let total = reduce(self.slice(..), move |_, item: &T| f(item), Some(init), combine)?;
        Ok(total.unwrap_or(init))
    }

    /// Waits for the sum, in the order of [`reduce`](Self::reduce). Integers overflow as your crate's
    /// `+` does.
    fn sum[](&self) -> T, [T: Sum] {
        let add = |a: T, b: T| [a, b].into_iter().sum::<T>();
        let total = reduce(self.slice(..), |_, item: &T| *item, None, add)?;
        Ok(total.unwrap_or_else(|| empty().sum()))
    }

    /// Waits for the first of the least elements, if there are any. A number wins over a NaN.
    fn min[](&self) -> Option<T>, [T: PartialOrd] {
        reduce(self.slice(..), |_, item: &T| *item, None, |a, b| if is_less(&a, &b) { b } else { a })
    }

    /// Waits for the last of the greatest elements, as `Iterator::max` gives. A number wins over a NaN.
    fn max[](&self) -> Option<T>, [T: PartialOrd] {
        reduce(self.slice(..), |_, item: &T| *item, None, |a, b| if is_greater(&a, &b) { b } else { a })
    }

    /// Waits for the index of what [`min`](Self::min) gives.
    fn position_min[](&self) -> Option<usize>, [T: PartialOrd] {
        position(self.slice(..), is_less)
    }

    /// Waits for the index of what [`max`](Self::max) gives.
    fn position_max[](&self) -> Option<usize>, [T: PartialOrd] {
        position(self.slice(..), is_greater)
    }

    /// A new buffer of how many elements `bin` puts in each of `0..bins`. Any other bin is a panic.
    ///
    /// ```
    /// chevrons::embed_kernels!();
    ///
    /// let values = chevrons::Buffer::from_slice(&[0.1f32, 0.7, 0.2, 0.9, 0.8])?;
    /// assert_eq!(values.histogram(2, |x| (x * 2.0) as usize)?.to_vec()?, [2, 3]);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    fn histogram[](&self, bins: usize, bin: impl Fn(&T) -> usize + Value) -> Buffer<usize>, [] {
        histogram::histogram(self.slice(..), bins, bin)
    }

    /// For each run of equal neighbours among these keys, its first key and the total of its `values`.
    /// It waits for the number of runs.
    ///
    /// ```
    /// chevrons::embed_kernels!();
    /// use chevrons::Buffer;
    ///
    /// let (keys, values) = (Buffer::from_slice(b"aabba")?, Buffer::from_slice(&[1, 2, 3, 4, 5])?);
    /// let (keys, totals) = keys.reduce_by_key(&values, |a, b| a + b)?;
    /// assert_eq!((keys.to_vec()?, totals.to_vec()?), (b"aba".into(), vec![3, 7, 5]));
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the lengths differ.
    fn reduce_by_key['v, V: Storable](&self, values: impl Into<BufferSlice<'v, V>>, combine: impl Fn(V, V) -> V + Value) -> (Buffer<T>, Buffer<V>), [T: PartialEq] {
        let (keys, values) = (self.slice(..), values.into());
        keys.check().and(values.check())?;
        if keys.len() != values.len() {
            let message = format!("there are {} keys, but {} values", keys.len(), values.len());
            return Err(Error::new(crate::ErrorKind::InvalidArgument, message));
        }
        select::reduce_by_key(keys, values, combine)
    }
});

methods!([BufferSliceMut] {
    /// Replaces each element by the total of those up to it. `combine` need only be associative, and
    /// floats give the same bits on every run. If it panics, each element is as it was or some total.
    /// It may be given the totals of any neighbouring runs, so a checked sum can overflow on one device only.
    ///
    /// ```
    /// chevrons::embed_kernels!();
    ///
    /// let mut values = chevrons::Buffer::from_slice(&[1, 2, 3])?;
    /// values.inclusive_scan(|a, b| a + b)?;
    /// assert_eq!(values.to_vec()?, [1, 3, 6]);
    /// values.exclusive_scan(10, |a, b| a + b)?;
    /// assert_eq!(values.to_vec()?, [10, 11, 14]);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    fn inclusive_scan[](&mut self, combine: impl Fn(T, T) -> T + Value) -> (), [] {
        scan(self.slice_mut(..), None, combine)
    }

    /// Like [`inclusive_scan`](Self::inclusive_scan), with the total of `init` and those before it.
    fn exclusive_scan[](&mut self, init: T, combine: impl Fn(T, T) -> T + Value) -> (), [] {
        scan(self.slice_mut(..), Some(init), combine)
    }

    /// Sorts the elements, by a radix sort that takes one more copy of them. Floats are in the order of
    /// `total_cmp`. A crate that uses no other macro of `chevrons` needs the first line here.
    ///
    /// ```
    /// chevrons::embed_kernels!();
    ///
    /// let mut pairs = chevrons::Buffer::from_slice(&[(2u8, 0.5f32), (1, 3.0), (2, -1.0)])?;
    /// pairs.sort()?;
    /// assert_eq!(pairs.to_vec()?, [(1, 3.0), (2, -1.0), (2, 0.5)]);
    /// pairs.sort_by_key(|pair| std::cmp::Reverse(pair.0))?;
    /// assert_eq!(pairs.to_vec()?, [(2, -1.0), (2, 0.5), (1, 3.0)]);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    fn sort[](&mut self) -> (), [T: SortKey] {
        self.sort_by_key(|item| *item)
    }

    /// Like [`sort`](Self::sort), stably by a key, which is worked out several times for each element.
    /// If `key` panics, the buffer still has the same elements.
    fn sort_by_key[K: SortKey](&mut self, key: impl Fn(&T) -> K + Value) -> (), [] {
        radix::sort(self.slice_mut(..), key, false)
    }

    /// Sorts the elements stably with a comparison, by a merge sort that takes one more copy of them. It
    /// is slower than [`sort_by_key`](Self::sort_by_key).
    ///
    /// As with a slice, it may panic if the order is not total. Either way, and if `compare` panics, the
    /// buffer still has the same elements.
    fn sort_by[](&mut self, compare: impl Fn(&T, &T) -> Ordering + Value) -> (), [] {
        merge_sort::sort(self.slice_mut(..), compare)
    }

    /// Moves the elements for which `is_first` holds to the front, keeps the order within both sides,
    /// and waits for their number. If it panics, nothing has changed.
    fn partition[](&mut self, is_first: impl Fn(&T) -> bool + Value) -> usize, [] {
        select::partition(self.slice_mut(..), is_first, true)
    }
});

impl<T: Storable> Buffer<T> {
    /// Keeps the elements for which `keeps` holds, in their order, and waits for their number. If it
    /// panics, nothing has changed. As with [`truncate`](Self::truncate), no memory is freed.
    ///
    /// ```
    /// chevrons::embed_kernels!();
    ///
    /// let mut values = chevrons::Buffer::from_slice(&[1, 2, 3, 4, 5])?;
    /// values.retain(|x| x % 2 == 1)?;
    /// assert_eq!(values.to_vec()?, [1, 3, 5]);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    pub fn retain(&mut self, keeps: impl Fn(&T) -> bool + Value) -> Result<()> {
        let kept = select::partition(self.slice_mut(..), keeps, false)?;
        self.truncate(kept);
        Ok(())
    }
}

impl<T: SortKey> Buffer<T> {
    /// For tests: sorts as a buffer of 2^29 elements or more would be.
    #[doc(hidden)]
    pub fn __sort_wide(&mut self) -> Result<()> {
        radix::sort(self.slice_mut(..), |item: &T| *item, true)
    }
}

#[inline(always)]
fn is_nan<T: PartialOrd>(value: &T) -> bool {
    value.partial_cmp(value).is_none()
}

/// Whether the later of two takes the place of the earlier as the least.
#[inline(always)]
fn is_less<T: PartialOrd>(earlier: &T, later: &T) -> bool {
    later < earlier || is_nan(earlier) && !is_nan(later)
}

#[inline(always)]
fn is_greater<T: PartialOrd>(earlier: &T, later: &T) -> bool {
    later >= earlier || is_nan(earlier)
}

fn position<T: Storable>(
    items: BufferSlice<'_, T>,
    replaces: impl Fn(&T, &T) -> bool + Value,
) -> Result<Option<usize>> {
    let best = move |a: (usize, T), b: (usize, T)| if replaces(&a.1, &b.1) { b } else { a };
    Ok(reduce(items, |index, item: &T| (index, *item), None, best)?.map(|best| best.0))
}
