//! Asks the CUDA driver directly, so that a fault in the runtime cannot turn tests into skips.

use std::ffi::{CStr, c_int, c_uint};

use libloading::Library;

pub struct Driver {
    pub major: c_int,
    pub first_device: String,
    /// That device's compute capability.
    pub capability: (c_int, c_int),
}

impl Driver {
    pub fn is_simulated(&self) -> bool {
        self.first_device == "ptxsim"
    }

    /// The driver, if there is one and it has a device.
    pub fn probe() -> Option<Self> {
        type Init = unsafe extern "C" fn(c_uint) -> c_int;
        type Version = unsafe extern "C" fn(&mut c_int) -> c_int;
        type Device = unsafe extern "C" fn(&mut c_int, c_int) -> c_int;
        type Name = unsafe extern "C" fn(*mut u8, c_int, c_int) -> c_int;
        type Capability = unsafe extern "C" fn(&mut c_int, &mut c_int, c_int) -> c_int;
        let mut capability = (0, 0);
        let file = if cfg!(windows) {
            "nvcuda.dll"
        } else {
            "libcuda.so.1"
        };
        let (mut version, mut device, mut name) = (0, 0, [0; 256]);
        // SAFETY: the signatures are those of `cuda.h`, and the driver is never unloaded.
        let found = unsafe {
            let cuda = Box::leak(Box::new(Library::new(file).ok()?));
            cuda.get::<Init>("cuInit").ok()?(0) == 0
                && cuda.get::<Version>("cuDriverGetVersion").ok()?(&mut version) == 0
                && cuda.get::<Device>("cuDeviceGet").ok()?(&mut device, 0) == 0
                && cuda.get::<Capability>("cuDeviceComputeCapability").ok()?(
                    &mut capability.0,
                    &mut capability.1,
                    device,
                ) == 0
                && cuda.get::<Name>("cuDeviceGetName").ok()?(name.as_mut_ptr(), 255, device) == 0
        };
        let name = CStr::from_bytes_until_nul(&name).ok()?;
        found.then(|| Self {
            capability,
            major: version / 1000,
            first_device: name.to_string_lossy().into_owned(),
        })
    }
}
