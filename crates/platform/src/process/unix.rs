//! The start and the failure of a program on systems where those need no care.

/// Runs a program's `main`.
pub fn run_main<T>(main: impl FnOnce() -> T) -> T {
    main()
}

/// Does nothing, since standard error always leads to a terminal or a log.
pub fn alert(_report: &str) {}
