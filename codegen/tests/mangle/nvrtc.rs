//! Asks the NVRTC that `CHEVRONS_NVRTC` names how it mangles kernels.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::PathBuf;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use libloading::Library;

static NVRTC: LazyLock<Library> = LazyLock::new(|| {
    let path = std::env::var_os("CHEVRONS_NVRTC").expect("CHEVRONS_NVRTC is NVRTC's path");
    let path = PathBuf::from(path);
    // SAFETY: NVIDIA's libraries may be loaded at any time.
    let load = |path: PathBuf| unsafe { Library::new(path) }.unwrap();
    // NVRTC asks for its neighbour by bare name, which finds it only if it is already loaded.
    for entry in path.parent().unwrap().read_dir().unwrap().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.contains("nvrtc-builtins") && !name.contains(".alt") && !name.ends_with(".a") {
            std::mem::forget(load(entry.path()));
        }
    }
    load(path)
});

/// Calls an NVRTC function and gives its status.
macro_rules! call {
    ($name:ident($($value:expr => $ty:ty),*)) => {
        NVRTC.get::<unsafe extern "C" fn($($ty),*) -> c_int>(stringify!($name)).unwrap()($($value),*)
    };
}

/// The symbol of each expression in `source`.
pub fn lowered_names(source: &str, expressions: &[String]) -> Vec<String> {
    type Program = *mut c_void;
    type Text = *const c_char;
    let c_string = |text: &str| CString::new(text).unwrap();
    let text = c_string(source);
    let expressions: Vec<_> = expressions.iter().map(|each| c_string(each)).collect();
    let options = [c"--std=c++17", c"--device-int128", c"-w"].map(CStr::as_ptr);
    let mut program = null_mut();
    // SAFETY: the signatures are those of `nvrtc.h`, and every string outlives the program.
    unsafe {
        let status = call!(nvrtcCreateProgram(&mut program => &mut Program, text.as_ptr() => Text,
            null() => Text, 0 => c_int, null() => *const Text, null() => *const Text));
        assert_eq!(status, 0);
        for each in &expressions {
            let status = call!(nvrtcAddNameExpression(program => Program, each.as_ptr() => Text));
            assert_eq!(status, 0);
        }
        let status = call!(nvrtcCompileProgram(program => Program, options.len() as c_int => c_int,
            options.as_ptr() => *const Text));
        if status != 0 {
            let mut size = 0;
            call!(nvrtcGetProgramLogSize(program => Program, &mut size => &mut usize));
            let mut log = vec![0; size];
            call!(nvrtcGetProgramLog(program => Program, log.as_mut_ptr() => *mut u8));
            panic!("{}", String::from_utf8_lossy(&log));
        }
        let names = expressions.iter().map(|each| {
            let mut name = null();
            let status = call!(nvrtcGetLoweredName(program => Program, each.as_ptr() => Text,
                &mut name => &mut Text));
            assert_eq!(status, 0);
            CStr::from_ptr(name).to_str().unwrap().to_owned()
        });
        let names = names.collect();
        call!(nvrtcDestroyProgram(&mut program => &mut Program));
        names
    }
}
