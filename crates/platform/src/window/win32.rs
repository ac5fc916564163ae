//! The messages of Windows that winit does not pass on: those of dragging a window, and of logging off.

#![expect(unsafe_code, reason = "it calls Windows")]

use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::Graphics::Gdi::{RDW_INTERNALPAINT, RedrawWindow};
use windows_sys::Win32::UI::Shell::{DefSubclassProc, SetWindowSubclass};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    KillTimer, SendMessageW, SetTimer, USER_TIMER_MINIMUM, WM_CLOSE, WM_ENDSESSION, WM_ENTERMENULOOP, WM_ENTERSIZEMOVE,
    WM_EXITMENULOOP, WM_EXITSIZEMOVE, WM_TIMER,
};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;

const FRAME_TIMER: usize = 1;

/// Puts [`handle`] in front of winit's window procedure.
pub(super) fn subclass(window: &Window) {
    if let Ok(RawWindowHandle::Win32(it)) = window.window_handle().map(|it| it.as_raw()) {
        // SAFETY: the window is open and belongs to this thread, and `handle` keeps no data.
        unsafe { SetWindowSubclass(it.hwnd.get() as HWND, Some(handle), 0, 0) };
    }
}

unsafe extern "system" fn handle(
    window: HWND,
    message: u32,
    wparam: WPARAM,
    lparam: LPARAM,
    _: usize,
    _: usize,
) -> LRESULT {
    // SAFETY: Windows gives a window that is open, and the only pointers are null.
    unsafe {
        match message {
            // While a window is dragged or shows its menu, Windows runs a loop of its own. Each redraw runs the due ticks.
            WM_ENTERSIZEMOVE | WM_ENTERMENULOOP => _ = SetTimer(window, FRAME_TIMER, USER_TIMER_MINIMUM, None),
            WM_EXITSIZEMOVE | WM_EXITMENULOOP => _ = KillTimer(window, FRAME_TIMER),
            WM_TIMER if wparam == FRAME_TIMER => _ = RedrawWindow(window, null(), null_mut(), RDW_INTERNALPAINT),
            // Windows may end the process as soon as this returns, so the game ends within it.
            WM_ENDSESSION if wparam != 0 => _ = SendMessageW(window, WM_CLOSE, 0, 0),
            _ => {}
        }
        DefSubclassProc(window, message, wparam, lparam)
    }
}
