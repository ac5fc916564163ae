//! Does to the window of a test's game what a player or Windows would: `poke TITLE drag`, `is-dragged` or `log-off`.

const WM_QUERYENDSESSION: u32 = 0x11;
const WM_ENDSESSION: u32 = 0x16;
const WM_SYSCOMMAND: u32 = 0x112;
const SC_MOVE: usize = 0xf010;
const GUI_INMOVESIZE: u32 = 2;
const PROCESS_TERMINATE: u32 = 1;

#[link(name = "user32")]
unsafe extern "system" {
    fn FindWindowW(class: *const u16, title: *const u16) -> isize;
    fn GetGUIThreadInfo(thread: u32, info: *mut [u32; 18]) -> i32;
    fn GetWindowThreadProcessId(window: isize, process: *mut u32) -> u32;
    fn PostMessageW(window: isize, message: u32, wparam: usize, lparam: isize) -> i32;
    fn SendMessageW(window: isize, message: u32, wparam: usize, lparam: isize) -> isize;
    fn OpenProcess(access: u32, inherits: i32, process: u32) -> isize;
    fn TerminateProcess(process: isize, code: u32) -> i32;
}

fn main() {
    let arguments = Vec::from_iter(std::env::args());
    let title = Vec::from_iter(arguments[1].encode_utf16().chain([0]));
    let (mut process, mut info) = (0, [0; 18]);
    info[0] = size_of_val(&info) as u32;
    // SAFETY: each pointer is to a local of the type that Windows expects.
    unsafe {
        let window = FindWindowW(std::ptr::null(), title.as_ptr());
        let thread = GetWindowThreadProcessId(window, &mut process);
        assert_ne!(window, 0, "there is no such window");
        match &*arguments[2] {
            "drag" => assert_ne!(PostMessageW(window, WM_SYSCOMMAND, SC_MOVE, 0), 0),
            "is-dragged" => assert!(GetGUIThreadInfo(thread, &mut info) != 0 && info[1] & GUI_INMOVESIZE != 0),
            _ => {
                let process = OpenProcess(PROCESS_TERMINATE, 0, process);
                assert_ne!(SendMessageW(window, WM_QUERYENDSESSION, 0, 0), 0, "the game holds up logging off");
                SendMessageW(window, WM_ENDSESSION, 1, 0);
                TerminateProcess(process, 1);
            }
        }
    }
}
