//! Code that is loaded on a GPU.
//!
//! The driver compiles PTX on the thread that loads it, so loading gets a stack of its own.

use super::driver::{api, call, check};
use super::{Gpu, mailbox};
use crate::backend::{Description, Function, RawModule, limits};
use crate::base::stack::with_deep_stack;
use crate::base::sync::lock;
use crate::compile::nvrtc::Output;
use crate::{Error, ErrorKind, Result};
use cudarc::driver::sys::CUlimit;
use cudarc::driver::sys::{CUfunction_attribute as Attribute, CUjit_option, CUmodule, CUresult};
use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::Mutex;

pub(super) struct Module {
    gpu: &'static Gpu,
    handle: CUmodule,
}

// SAFETY: any thread may use a module once it has made its context current.
unsafe impl Send for Module {}
// SAFETY: the driver synchronises calls on a module.
unsafe impl Sync for Module {}

impl Module {
    pub fn of_output(gpu: &'static Gpu, output: &Output) -> Result<Module> {
        with_deep_stack(&|| gpu.beside_captures(|| Module::load_output(gpu, output)))
    }

    /// `None` if the code is not for this GPU.
    ///
    /// # Safety
    ///
    /// Unless it is PTX, `image` is a cubin whose offsets all lie within it.
    pub unsafe fn of_image(gpu: &'static Gpu, image: &[u8]) -> Result<Option<Module>> {
        // SAFETY: the contract is the same.
        with_deep_stack(&|| gpu.beside_captures(|| unsafe { Module::load_image(gpu, image) }))
    }

    fn load_output(gpu: &'static Gpu, output: &Output) -> Result<Module> {
        let (compiled, mut handle) = (&output.compiled, ptr::null_mut());
        gpu.bind()?;
        // SAFETY: the image is a whole cubin or terminated PTX, and a context is current.
        let mut load =
            |image: &[u8]| unsafe { (api().cuModuleLoadData)(&mut handle, image.as_ptr().cast()) };
        let mut result = CUresult::CUDA_ERROR_NO_BINARY_FOR_GPU;
        if !compiled.cubin.is_empty() {
            result = load(&compiled.cubin);
        }
        // A driver also turns down a matching cubin when it is told to, as by `CUDA_FORCE_PTX_JIT`,
        // and calls one invalid that it cannot read.
        if let CUresult::CUDA_ERROR_NO_BINARY_FOR_GPU | CUresult::CUDA_ERROR_INVALID_IMAGE = result
        {
            result = load(format!("{}\0", compiled.ptx).as_bytes());
        }
        if result == CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION {
            return Err(gpu.platform().refused_ptx(output));
        }
        check("cuModuleLoadData", result).map(|()| Module { gpu, handle })
    }

    /// # Safety
    ///
    /// That of [`Self::of_image`].
    unsafe fn load_image(gpu: &'static Gpu, image: &[u8]) -> Result<Option<Module>> {
        // An embedded file is neither aligned nor terminated.
        let mut words = vec![0u64; image.len() / 8 + 1];
        let (mut handle, mut log) = (ptr::null_mut(), [0u8; 4096]);
        let mut options = [
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
        ];
        let mut values: [*mut c_void; 2] = [
            log.as_mut_ptr().cast(),
            ptr::without_provenance_mut(log.len() - 1),
        ];
        gpu.bind()?;
        // SAFETY: the copy fits and leaves a terminator, and the log is as long as the driver is told.
        let result = unsafe {
            ptr::copy_nonoverlapping(image.as_ptr(), words.as_mut_ptr().cast(), image.len());
            (api().cuModuleLoadDataEx)(
                &mut handle,
                words.as_ptr().cast(),
                2,
                options.as_mut_ptr(),
                values.as_mut_ptr(),
            )
        };
        let Err(error) = check("cuModuleLoadDataEx", result) else {
            return Ok(Some(Module { gpu, handle }));
        };
        let log = CStr::from_bytes_until_nul(&log)
            .unwrap_or_default()
            .to_string_lossy();
        let (kind, cause) = match result {
            CUresult::CUDA_ERROR_NO_BINARY_FOR_GPU => return Ok(None),
            CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION => (
                ErrorKind::Unavailable,
                format!(
                    "it is too new for the driver, which is for CUDA {}: update that, or compile with an older toolkit",
                    gpu.driver
                ),
            ),
            CUresult::CUDA_ERROR_INVALID_PTX | CUresult::CUDA_ERROR_INVALID_IMAGE => {
                (ErrorKind::InvalidImage, error.to_string())
            }
            _ => (error.kind(), error.to_string()),
        };
        Err(Error::new(kind, format!("{cause}\n{log}").trim_end()))
    }
}

impl RawModule for Module {
    fn function(&self, kernel: &'static Description, symbol: &str) -> Result<Function> {
        let (mut function, name) = (ptr::null_mut(), format!("{symbol}\0"));
        self.gpu.bind()?;
        // SAFETY: the module is live, its context is current, and the name is terminated.
        unsafe {
            call!(cuModuleGetFunction(
                &mut function,
                self.handle,
                name.as_ptr().cast()
            ))?
        };
        let attribute = |attribute| {
            let mut value = 0;
            // SAFETY: the function and the pointer are valid.
            unsafe { call!(cuFuncGetAttribute(&mut value, attribute, function)) }
                .map(|()| value as u32)
        };
        limits::check_local_bytes(
            attribute(Attribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)? as usize
        )?;
        if let Some(bytes) = kernel.program.stack_bytes() {
            self.gpu.beside_captures(|| grow_stacks(bytes as usize))?;
        }
        // The compiler may drop an unused array, but a launch should not be valid only because of that.
        let shared_bytes = attribute(Attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize;
        Ok(Function {
            handle: function.expose_provenance(),
            max_threads: attribute(Attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            static_shared_bytes: shared_bytes.max(kernel.program.needs.static_shared_bytes),
            registers: Some(attribute(Attribute::CU_FUNC_ATTRIBUTE_NUM_REGS)?),
            failure_words: mailbox::words_for(kernel.program),
            id: mailbox::enrol(kernel),
            ..Function::new(kernel)
        })
    }

    fn variable(&self, symbol: &str) -> Result<Option<(u64, usize)>> {
        let (mut address, mut bytes, name) = (0, 0, format!("{symbol}\0"));
        self.gpu.bind()?;
        // SAFETY: the module is live, its context is current, and the name is terminated.
        let found = unsafe {
            (api().cuModuleGetGlobal_v2)(
                &mut address,
                &mut bytes,
                self.handle,
                name.as_ptr().cast(),
            )
        };
        match found {
            CUresult::CUDA_ERROR_NOT_FOUND => Ok(None),
            _ => check("cuModuleGetGlobal", found).map(|()| Some((address, bytes))),
        }
    }
}

/// Gives each thread of the current context this much stack at least, for recursion.
fn grow_stacks(bytes: usize) -> Result<()> {
    static GROWING: Mutex<()> = Mutex::new(());
    let (_alone, limit, mut size) = (lock(&GROWING), CUlimit::CU_LIMIT_STACK_SIZE, 0);
    limits::check_local_bytes(bytes)?;
    // SAFETY: the pointer is valid.
    unsafe {
        call!(cuCtxGetLimit(&mut size, limit))?;
        match size < bytes {
            true => call!(cuCtxSetLimit(limit, bytes)),
            false => Ok(()),
        }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the module is live, and one that is in use is never dropped.
        let _ = (self.gpu.bind()).and_then(|()| unsafe { call!(cuModuleUnload(self.handle)) });
    }
}
