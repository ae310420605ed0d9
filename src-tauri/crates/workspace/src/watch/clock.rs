//! The clock that stamps files, in nanoseconds since 1970.

/// No file that has been written so far has a later time.
pub fn now() -> i64 {
    read(libc::CLOCK_REALTIME)
}

/// No file that is written from now on has an earlier time. Files get the time of the kernel's last tick.
pub fn last_tick() -> i64 {
    #[cfg(target_os = "linux")]
    return read(libc::CLOCK_REALTIME_COARSE);
    #[cfg(not(target_os = "linux"))]
    now()
}

/// Asks the kernel itself, since a preloaded library can give this process another time than its files get.
fn read(clock: libc::clockid_t) -> i64 {
    // SAFETY: zeros are a valid time, and the call only fills it in.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        #[cfg(target_os = "linux")]
        libc::syscall(libc::SYS_clock_gettime, clock, &raw mut time);
        #[cfg(not(target_os = "linux"))]
        libc::clock_gettime(clock, &raw mut time);
        time
    };
    std::time::Duration::new(time.tv_sec as u64, time.tv_nsec as u32).as_nanos() as i64
}
