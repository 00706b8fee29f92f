//! One loaded copy of NVRTC.

use super::{Architecture, Version, install_advice};
use crate::{Compiled, Error, ErrorKind, Result};
use chevrons_codegen::Program;
use libloading::Library;
use std::error::Error as _;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr;

type Handle = *mut c_void;
type Strings = *const *const c_char;

/// The pair of calls that fetches one of a program's outputs.
struct Output {
    size: unsafe extern "C" fn(Handle, *mut usize) -> c_int,
    copy: unsafe extern "C" fn(Handle, *mut u8) -> c_int,
}

pub(crate) struct Nvrtc {
    pub path: PathBuf,
    pub version: Version,
    /// The compute capabilities that it knows, in ascending order.
    pub capabilities: Vec<Version>,
    create: unsafe extern "C" fn(
        *mut Handle,
        *const c_char,
        *const c_char,
        c_int,
        Strings,
        Strings,
    ) -> c_int,
    compile: unsafe extern "C" fn(Handle, c_int, Strings) -> c_int,
    destroy: unsafe extern "C" fn(*mut Handle) -> c_int,
    describe: unsafe extern "C" fn(c_int) -> *const c_char,
    log: Output,
    ptx: Output,
    cubin: Output,
}

fn open(path: &Path) -> Result<&'static Library, String> {
    // SAFETY: the file is NVRTC by its name or by the user's word, and its initialisers are sound.
    match unsafe { Library::new(path) } {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(error) => Err(error.source().unwrap_or(&error).to_string()),
    }
}

/// # Safety
///
/// `F` is the type of the function with this name.
unsafe fn symbol<F: Copy>(library: &'static Library, name: &str) -> Result<F, String> {
    // SAFETY: the caller vouches for the type, and the library is never unloaded.
    let found = unsafe { library.get::<F>(name) };
    found
        .map(|symbol| *symbol)
        .map_err(|_| format!("it has no `{name}`, so it is not NVRTC 12 or later"))
}

impl Nvrtc {
    pub(super) fn load(path: &Path) -> Result<Nvrtc, String> {
        type Query = unsafe extern "C" fn(*mut c_int) -> c_int;
        type VersionQuery = unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int;
        let library = open(path)?;
        // SAFETY: the types are those of `nvrtc.h`, and each pointer has the room that it needs.
        let compiler = unsafe {
            let (mut major, mut minor, mut count) = (0, 0, 0);
            symbol::<VersionQuery>(library, "nvrtcVersion")?(&mut major, &mut minor);
            symbol::<Query>(library, "nvrtcGetNumSupportedArchs")?(&mut count);
            let mut numbers = vec![0; count as usize];
            symbol::<Query>(library, "nvrtcGetSupportedArchs")?(numbers.as_mut_ptr());
            numbers.sort_unstable();
            let output = |name: &str| -> Result<Output, String> {
                let size = symbol(library, &format!("nvrtcGet{name}Size"))?;
                Ok(Output {
                    size,
                    copy: symbol(library, &format!("nvrtcGet{name}"))?,
                })
            };
            Nvrtc {
                path: path.to_owned(),
                version: Version(major as u32, minor as u32),
                capabilities: numbers
                    .iter()
                    .map(|&n| Version(n as u32 / 10, n as u32 % 10))
                    .collect(),
                create: symbol(library, "nvrtcCreateProgram")?,
                compile: symbol(library, "nvrtcCompileProgram")?,
                destroy: symbol(library, "nvrtcDestroyProgram")?,
                describe: symbol(library, "nvrtcGetErrorString")?,
                log: output("ProgramLog")?,
                ptx: output("PTX")?,
                cubin: output("CUBIN")?,
            }
        };
        if compiler.version < Version(12, 0) {
            return Err(format!(
                "it is NVRTC {}, and 12.0 or later is needed",
                compiler.version
            ));
        }
        compiler.load_builtins();
        Ok(compiler)
    }

    /// NVRTC opens this neighbour by its bare name, which works outside the system's library path
    /// only if it is loaded already. If it is missing, NVRTC's own log says so.
    fn load_builtins(&self) {
        let Version(major, minor) = self.version;
        let name = if cfg!(windows) {
            format!("nvrtc-builtins64_{major}{minor}.dll")
        } else {
            format!("libnvrtc-builtins.so.{major}.{minor}")
        };
        let target = self
            .path
            .canonicalize()
            .unwrap_or_else(|_| self.path.clone());
        let _ =
            open(&self.path.with_file_name(&name)).or_else(|_| open(&target.with_file_name(&name)));
    }

    /// Fails unless this compiler knows the architecture.
    pub fn check(&self, architecture: &Architecture) -> Result<()> {
        if self.capabilities.contains(&architecture.capability) {
            return Ok(());
        }
        let known: Vec<_> = self
            .capabilities
            .iter()
            .map(|Version(a, b)| format!("sm_{a}{b}"))
            .collect();
        let mut message = format!(
            "{self} does not know {architecture}, only {}",
            known.join(", ")
        );
        if self.version.0 > 12 && (Version(7, 0)..Version(7, 5)).contains(&architecture.capability)
        {
            message = format!("{message}; {}", install_advice(12));
        }
        Err(Error::new(ErrorKind::Unavailable, message))
    }

    pub fn compile(
        &self,
        name: &str,
        program: &Program,
        architecture: &Architecture,
    ) -> Result<Compiled> {
        let text = |text: &str| {
            CString::new(text).map_err(|_| Error::new(ErrorKind::Compile, "the source holds a NUL"))
        };
        let (name, source) = (text(name)?, text(&program.source)?);
        let target = format!("--gpu-architecture={architecture}");
        let options = [&target, "-lineinfo"]
            .into_iter()
            .chain(program.options.iter().copied());
        let options = options.map(text).collect::<Result<Vec<_>>>()?;
        let options: Vec<*const c_char> = options.iter().map(|option| option.as_ptr()).collect();

        let (mut handle, none) = (ptr::null_mut(), ptr::null());
        // SAFETY: the strings are terminated, and the handle is used only while it is live.
        unsafe {
            self.status((self.create)(
                &mut handle,
                source.as_ptr(),
                name.as_ptr(),
                0,
                none,
                none,
            ))?;
            let status = (self.compile)(handle, options.len() as c_int, options.as_ptr());
            let compiled = self.outputs(handle, status);
            (self.destroy)(&mut handle);
            compiled
        }
    }

    /// # Safety
    ///
    /// `handle` is a live program, and compiling it returned `status`.
    unsafe fn outputs(&self, handle: Handle, status: c_int) -> Result<Compiled> {
        let fetch = |output: &Output| {
            let mut size = 0;
            // SAFETY: the handle is live.
            self.status(unsafe { (output.size)(handle, &mut size) })?;
            let mut bytes = vec![0; size];
            if size > 0 {
                // SAFETY: the handle is live, and there is as much room as it asked for.
                self.status(unsafe { (output.copy)(handle, bytes.as_mut_ptr()) })?;
            }
            Ok::<_, Error>(bytes)
        };
        let text = |bytes: Vec<u8>| {
            String::from_utf8_lossy(&bytes)
                .trim_end_matches('\0')
                .to_owned()
        };
        if let Err(error) = self.status(status) {
            let log = text(fetch(&self.log)?);
            return Err(Error::new(
                ErrorKind::Compile,
                format!("{error}\n{}", log.trim_end()),
            ));
        }
        Ok(Compiled {
            ptx: text(fetch(&self.ptx)?),
            cubin: fetch(&self.cubin)?,
        })
    }

    fn status(&self, status: c_int) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: NVRTC has a static, terminated description for every code.
        let name = unsafe { CStr::from_ptr((self.describe)(status)) }.to_string_lossy();
        Err(Error::new(
            ErrorKind::Compile,
            format!("NVRTC {} gave {name}", self.version),
        ))
    }
}

impl std::fmt::Display for Nvrtc {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "NVRTC {} ({})", self.version, self.path.display())
    }
}
