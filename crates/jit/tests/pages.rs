//! What native code asks of the system's memory. It is one test, since it looks at the whole process.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::sync::Arc;

use runewheel_jit::Jit;
use runewheel_vm::compiled::Timing;
use runewheel_vm::*;

struct Bare;

impl Host for Bare {
    type Data = Self;
    type NativeCode = Jit<Self>;

    fn data(&mut self) -> &mut Self {
        self
    }

    fn fork(_: &mut VmContext<'_, Self>, _: FunctionId, _: &[u64]) -> Result<u64, Fault> {
        Err("there are no fibers here".into())
    }

    fn is_done(&self, _: u64) -> bool {
        true
    }

    fn cancel(&mut self, _: u64) {}

    fn trace(&self, _: &Program, _: &mut Tracer<'_>) {}
}

/// The permissions of each executable mapping that is not a file's.
fn code_pages() -> Vec<String> {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let mappings = maps.lines().map(|line| Vec::from_iter(line.split_whitespace()));
    mappings.filter(|it| it.len() == 5 && it[1].contains('x')).map(|it| it[1].to_owned()).collect()
}

/// Has the kernel refuse this thread any change of a page to executable, as SELinux or systemd may.
#[expect(unsafe_code, reason = "it calls the operating system")]
fn refuse_executable_memory() {
    use libc::*;
    let step = |code: u32, k: u32, jf| sock_filter { code: code as u16, jt: 0, jf, k };
    let mut filter = [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JEQ, SYS_mprotect as u32, 3),
        // The call's third argument.
        step(BPF_LD | BPF_W | BPF_ABS, 32, 0),
        step(BPF_JMP | BPF_JSET, PROT_EXEC as u32, 1),
        step(BPF_RET, SECCOMP_RET_ERRNO | EACCES as u32, 0),
        step(BPF_RET, SECCOMP_RET_ALLOW, 0),
    ];
    let program = sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // SAFETY: the program and its filter outlive the calls, which copy them.
    let results =
        unsafe { [prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program)] };
    assert_eq!(results, [0, 0]);
}

#[test]
fn code_is_never_writable_is_freed_and_can_be_refused() {
    let code = [Op::Int(6), Op::Int(7), Op::Mul, Op::Return].map(|op| (op, Span::start_of(FileId(0))));
    let function = Function { name: "answer".into(), params: Vec::new(), result: TypeId::INT, code: code.into() };
    let module = Module { files: vec!["a.spell".into()], functions: vec![function], ..Module::default() };
    let program = Arc::new(Program::link(module, &Interface::default(), DEFAULT_OPERANDS).unwrap());
    let run = || {
        let jit = Jit::new(&program, Timing::Eager, |_| true).unwrap();
        let (natives, machine) = (&Natives::default(), &mut Machine::new(&program));
        let mut cx = VmContext { program: &program, natives, native_code: Some(&jit), machine, host: &mut Bare };
        assert_eq!(cx.call(FunctionId(0), &[]).unwrap(), [42]);
        (jit.has(FunctionId(0)), code_pages())
    };
    assert_eq!(run(), (true, vec!["r-xp".into()]));
    assert_eq!(code_pages(), [""; 0]);
    refuse_executable_memory();
    assert_eq!(run(), (false, vec![]));
}
