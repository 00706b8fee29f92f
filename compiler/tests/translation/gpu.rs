//! Compiles a program with NVRTC, and launches it through the driver's own interface.

use chevrons_compiler::Program;
use chevrons_compiler::guard::Input;
use libloading::Library;
use std::ffi::{CString, c_int};
use std::sync::{LazyLock, Mutex, PoisonError};

/// Calls a C function whose arguments are all integers and pointers, and gives its status.
macro_rules! status {
    ($library:expr, $name:ident($($argument:expr),*)) => {{
        type Function = unsafe extern "C" fn($(status!(@word $argument)),*) -> c_int;
        // SAFETY: each use passes what NVIDIA's header asks for, in a 64-bit register or slot.
        unsafe { $library.get::<Function>(stringify!($name)).unwrap()($($argument as usize),*) }
    }};
    (@word $argument:expr) => { usize };
}

macro_rules! driver {
    ($name:ident $arguments:tt) => {
        assert_eq!(status!(DRIVER, $name $arguments), 0, stringify!($name))
    };
}

// SAFETY: loading NVIDIA's libraries is sound.
static DRIVER: LazyLock<Library> =
    LazyLock::new(|| unsafe { Library::new("libcuda.so.1").unwrap() });
static NVRTC: LazyLock<Library> = LazyLock::new(|| {
    let path = std::path::PathBuf::from(std::env::var_os("CHEVRONS_NVRTC").unwrap());
    // NVRTC finds this neighbour only if it is loaded already.
    let neighbours = path
        .parent()
        .unwrap()
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().path());
    for builtins in neighbours.filter(|it| it.to_string_lossy().contains("builtins.so.")) {
        // SAFETY: as above.
        std::mem::forget(unsafe { Library::new(builtins) });
    }
    // SAFETY: as above.
    unsafe { Library::new(path).unwrap() }
});

/// The PTX for compute_80 of a translation unit, with its terminator.
pub fn compile(program: &Program, source: &str) -> Vec<u8> {
    let mut options = program.nvrtc_options();
    options.extend(chevrons_compiler::cpp_support::SOUND_LOOPS);
    options.push("--gpu-architecture=compute_80");
    let options = Vec::from_iter(options.into_iter().map(|it| CString::new(it).unwrap()));
    let pointers = Vec::from_iter(options.iter().map(|it| it.as_ptr()));
    let (text, mut unit, mut size) = (CString::new(source).unwrap(), 0usize, 0usize);
    status!(
        NVRTC,
        nvrtcCreateProgram(&raw mut unit, text.as_ptr(), c"kernel.cu".as_ptr(), 0, 0, 0)
    );
    if status!(
        NVRTC,
        nvrtcCompileProgram(unit, pointers.len(), pointers.as_ptr())
    ) != 0
    {
        status!(NVRTC, nvrtcGetProgramLogSize(unit, &raw mut size));
        let mut log = vec![0u8; size];
        status!(NVRTC, nvrtcGetProgramLog(unit, log.as_mut_ptr()));
        crate::dump::dump("failed.cu", source);
        panic!("{}", String::from_utf8_lossy(&log));
    }
    status!(NVRTC, nvrtcGetPTXSize(unit, &raw mut size));
    let mut ptx = vec![0u8; size];
    status!(NVRTC, nvrtcGetPTX(unit, ptx.as_mut_ptr()));
    status!(NVRTC, nvrtcDestroyProgram(&raw mut unit));
    ptx
}

/// A type that is only numbers, with no padding.
pub trait Plain: Copy {}

macro_rules! plain {
    ($($ty:ty)*) => { $(impl Plain for $ty {})* };
}
plain!(u8 u16 u32 u64 usize i32 i64 f32 f64);
impl<T: Plain, const N: usize> Plain for [T; N] {}

fn bytes<T: Plain>(items: &mut [T]) -> &mut [u8] {
    // SAFETY: any bytes are a `T`, and a `T` has no others.
    unsafe { std::slice::from_raw_parts_mut(items.as_mut_ptr().cast(), size_of_val(items)) }
}

enum Argument<'a> {
    Value(Vec<u8>),
    Buffer(&'a mut [u8]),
}

/// A shape and arguments.
pub struct Launch<'a> {
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
    arguments: Vec<Argument<'a>>,
}

/// What a launch said.
#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    /// The location and the message.
    pub panic: Option<String>,
    pub printed: String,
}

/// A version of a program, as PTX.
pub struct Compiled<'a> {
    program: &'a Program,
    pub source: String,
    pub ptx: Vec<u8>,
}

impl<'a> Compiled<'a> {
    /// The variant for a launch, or else the general version.
    pub fn new(program: &'a Program, launch: Option<&Launch<'_>>) -> Compiled<'a> {
        let read = |input| launch.map_or(0, |launch| launch.read(input));
        let source = program.source(&program.tune(launch.map(|_| &read as _)).0);
        let ptx = compile(program, &source);
        let name = std::thread::current()
            .name()
            .unwrap_or_default()
            .replace("::", ".");
        crate::dump::dump(&format!("{name}.cu"), &source);
        crate::dump::dump(&format!("{name}.ptx"), &ptx);
        Compiled {
            program,
            source,
            ptx,
        }
    }
}

impl<'a> Launch<'a> {
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Launch<'a> {
        Launch {
            grid,
            block,
            shared_bytes: 0,
            arguments: Vec::new(),
        }
    }

    pub fn line(blocks: u32, threads: u32) -> Launch<'a> {
        Launch::new([blocks, 1, 1], [threads, 1, 1])
    }

    pub fn shared(self, shared_bytes: u32) -> Self {
        Launch {
            shared_bytes,
            ..self
        }
    }

    pub fn value<T: Plain>(mut self, value: T) -> Self {
        self.arguments
            .push(Argument::Value(bytes(&mut [value]).to_vec()));
        self
    }

    /// A `&[T]` or a `SliceMut<T>`. It is read back after the launch.
    pub fn slice<T: Plain>(mut self, items: &'a mut [T]) -> Self {
        let length = items.len();
        self.arguments.push(Argument::Buffer(bytes(items)));
        self.value(length)
    }

    pub fn read(&self, input: Input) -> u64 {
        match input {
            Input::Grid(axis) => self.grid[axis].into(),
            Input::Block(axis) => self.block[axis].into(),
            Input::SharedBytes => self.shared_bytes.into(),
            Input::Misalignment(_) => 0,
            Input::Integer {
                parameter,
                offset,
                bytes,
                ..
            } => match &self.arguments[parameter] {
                Argument::Value(value) => {
                    let bytes = value[offset..][..bytes].iter().rev();
                    bytes.fold(0, |bits, &byte| bits << 8 | u64::from(byte))
                }
                Argument::Buffer(_) => panic!("a buffer is no integer"),
            },
        }
    }

    /// Runs the variant that is made for this launch.
    pub fn run_variant(self, program: &Program) -> Outcome {
        let compiled = Compiled::new(program, Some(&self));
        self.run(&compiled)
    }

    pub fn run(mut self, compiled: &Compiled<'_>) -> Outcome {
        // One kernel's fault would fail the others, and the stack's size is the context's.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut context, mut module, mut function) = (0usize, 0usize, 0usize);
        driver!(cuInit(0));
        driver!(cuDevicePrimaryCtxRetain(&raw mut context, 0));
        driver!(cuCtxSetCurrent(context));
        if let Some(bytes) = compiled.program.stack_bytes() {
            driver!(cuCtxSetLimit(0, bytes));
        }
        driver!(cuModuleLoadData(&raw mut module, compiled.ptx.as_ptr()));
        driver!(cuModuleGetFunction(
            &raw mut function,
            module,
            c"kernel".as_ptr()
        ));

        let mut printed = vec![0u64; PIECES + 256 * PIECE_WORDS];
        let mut mailbox = vec![0u64; RECORD + 8192 + 70];
        let (ring, alarm) = (Memory::of(bytes(&mut printed)), Memory::of(&[0; 8]));
        (mailbox[PRINTED], mailbox[PRINTED + 1]) = (ring.0, alarm.0);
        let (mail, mut buffers) = (Memory::of(bytes(&mut mailbox)), Vec::new());
        let mut counts = [0; DESK_WORDS];
        counts[DESK_WORDS - 1] = mail.0;
        let desk = Memory::of(bytes(&mut counts));
        let mut values = Vec::from_iter(self.arguments.iter_mut().map(|it| match it {
            Argument::Value(value) => value.clone(),
            Argument::Buffer(host) => {
                buffers.push((Memory::of(host), host));
                buffers[buffers.len() - 1].0.0.to_le_bytes().into()
            }
        }));
        values.push(bytes(&mut [desk.0, 1]).into());
        let pointers = Vec::from_iter(values.iter().map(|it| it.as_ptr()));
        let ([a, b, c], [x, y, z]) = (self.grid, self.block);
        driver!(cuLaunchKernel(
            function,
            a,
            b,
            c,
            x,
            y,
            z,
            self.shared_bytes,
            0,
            pointers.as_ptr(),
            0
        ));
        driver!(cuCtxSynchronize());
        driver!(cuModuleUnload(module));
        buffers
            .iter_mut()
            .for_each(|(memory, host)| memory.read(host));
        mail.read(bytes(&mut mailbox));
        ring.read(bytes(&mut printed));

        let site = mailbox[RECORD + 1] as u32;
        let panic = (mailbox[0] != 0).then(|| {
            let (text, at) = compiled
                .program
                .panic(site, &mailbox[RECORD + 6..])
                .unwrap();
            format!("{}: {text}", at.unwrap())
        });
        let pieces = printed[PIECES..]
            .chunks(PIECE_WORDS)
            .take(printed[0] as usize);
        let text = |it: &[u64]| {
            compiled
                .program
                .printed((it[3] >> 32) as u32, &it[4..])
                .unwrap()
                .1
        };
        Outcome {
            panic,
            printed: pieces.map(text).collect(),
        }
    }
}

/// Positions, in words, in the structs of `launch.cuh` and `print.cuh`.
const DESK_WORDS: usize = 10;
const PRINTED: usize = 2;
const RECORD: usize = 4;
const PIECES: usize = 17;
const PIECE_WORDS: usize = 68;

struct Memory(u64);

impl Memory {
    fn of(bytes: &[u8]) -> Memory {
        let mut address = 0u64;
        driver!(cuMemAlloc_v2(&raw mut address, bytes.len().max(1)));
        driver!(cuMemcpyHtoD_v2(address, bytes.as_ptr(), bytes.len()));
        Memory(address)
    }

    fn read(&self, bytes: &mut [u8]) {
        driver!(cuMemcpyDtoH_v2(bytes.as_mut_ptr(), self.0, bytes.len()));
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        status!(DRIVER, cuMemFree_v2(self.0));
    }
}
