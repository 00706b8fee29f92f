//! The list of all kernels. A launch reaches its kernel directly and never looks here.

use crate::Kernel;
use crate::sync::lock;
use std::sync::Mutex;

/// A non-generic kernel's entry in the list.
pub struct Registration(pub &'static Kernel);

inventory::collect!(Registration);

static INSTANCES: Mutex<Vec<&'static Kernel>> = Mutex::new(Vec::new());

/// Lists a static [`Kernel`] before `main`.
#[doc(hidden)]
#[macro_export]
macro_rules! __register {
    ($kernel:expr) => {
        $crate::__private::inventory::submit! { $crate::__private::Registration(&$kernel) }
    };
}

pub(super) fn add_instance(kernel: &'static Kernel) {
    lock(&INSTANCES).push(kernel);
}

/// Every kernel in the program, and every instantiation that it can launch, ordered by path.
///
/// On Linux, Windows and macOS the list is complete before `main`. Elsewhere an instantiation
/// joins it at its first use. Making the list touches no driver.
///
/// ```
/// // Checks that every kernel translates.
/// for kernel in chevrons::kernels() {
///     kernel.cuda_source()?;
/// }
/// # Ok::<(), chevrons::Error>(())
/// ```
pub fn kernels() -> impl Iterator<Item = &'static Kernel> {
    let mut all = lock(&INSTANCES).clone();
    all.extend(inventory::iter::<Registration>().map(|registration| registration.0));
    all.sort_by_key(|kernel| kernel.path());
    all.into_iter()
}
