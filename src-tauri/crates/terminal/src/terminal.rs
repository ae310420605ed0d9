use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::family::{self, Ancestry, ProcessTree};
use crate::launch::launch;
use crate::pty::Pty;
use crate::screen::{Effect, Screen};
use crate::viewer::Backlog;
use crate::{Colours, MouseMode, Plan, ScreenText, Signal, Size, SpawnError, Viewer};

const READ_SIZE: usize = 32 << 10;

/// Enough reads to empty the kernel's buffer after the exit, and a bound on a child that goes on printing.
const READS_AFTER_EXIT: usize = 8;

/// The history is packed this long after it was first added to, so that a flood seldom pays for it.
const PACK_AFTER_OUTPUT: Duration = Duration::from_secs(3);
/// Long enough for a read that goes with this one, such as the resize after an attach.
const PACK_AFTER_READING: Duration = Duration::from_millis(300);

/// How long `stop` waits for the listener, which may want a lock that the caller holds.
const LISTENER_TIMEOUT: Duration = Duration::from_secs(2);

/// Called on the terminal's own thread, with no lock held. No output is read meanwhile.
pub trait Listener: Send + Sync + 'static {
    /// The screen has taken in more output.
    fn output(&self);
    /// The program has said something of itself, in the output just taken in.
    fn signal(&self, _: Signal) {}
    /// Called once, after the last output. The status is 128+n for a signal.
    fn exited(&self, status: i32);
}

/// A program and its screen. After the exit only the screen is kept; dropping it before then stops the program.
pub struct Terminal {
    pid: u32,
    env: Vec<(OsString, OsString)>,
    pty: Weak<Pty>,
    shared: Arc<Shared>,
}

struct Shared {
    display: Mutex<Display>,
    family: ProcessTree,
    status: OnceLock<i32>,
    reported: (Mutex<bool>, Condvar),
}

/// Under one lock, so that a new viewer neither misses nor repeats a byte.
struct Display {
    screen: Screen,
    /// None after the last output.
    viewers: Option<Vec<Arc<Backlog>>>,
    pack_at: Option<Instant>,
}

impl Terminal {
    pub fn spawn(plan: Plan, listener: Arc<dyn Listener>) -> Result<Self, SpawnError> {
        Self::spawn_with_history(None, plan, listener)
    }

    /// `earlier` is what [`Self::replay`] gave for another program, and becomes the start of the history.
    pub fn spawn_with_history(
        earlier: Option<(Size, &[u8])>,
        plan: Plan,
        listener: Arc<dyn Listener>,
    ) -> Result<Self, SpawnError> {
        let mut screen = Screen::new(plan.size, plan.scrollback);
        if let Some((size, replay)) = earlier {
            screen.inherit(size, replay);
        }
        let pty = Arc::new(Pty::open(screen.size()).map_err(SpawnError::NoTerminal)?);
        let mark = family::new_mark();
        let child = launch(&plan, &pty.tty, &mark)?;
        let shared = Arc::new(Shared {
            display: Mutex::new(Display { screen, viewers: Some(Vec::new()), pack_at: None }),
            family: ProcessTree::new(&child, mark),
            status: OnceLock::new(),
            reported: Default::default(),
        });
        let terminal = Self {
            pid: child.id(),
            env: plan.env,
            pty: Arc::downgrade(&pty),
            shared: shared.clone(),
        };

        let (waiter, waiter_pty) = (shared.clone(), terminal.pty.clone());
        start_thread("terminal-wait", move || {
            let _ = waiter.status.set(waiter.family.reap(child));
            if let Some(pty) = waiter_pty.upgrade() {
                pty.wake();
            }
        })?;
        start_thread("terminal-read", move || {
            let status = shared.read_to_exit(&pty, &*listener);
            drop(pty);
            listener.exited(status);
            *shared.reported.0.lock() = true;
            shared.reported.1.notify_all();
        })?;
        Ok(terminal)
    }

    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// What the program was started with.
    pub fn environment(&self) -> &[(OsString, OsString)] {
        &self.env
    }

    /// That of the job in the foreground, which may be a further shell, or else the program's own.
    pub fn folder(&self) -> Option<PathBuf> {
        let of_job = self.job_group().and_then(family::current_folder);
        of_job.or_else(|| family::current_folder(self.pid.cast_signed()))
    }

    /// Never blocks: what the program does not read now is queued, up to 16 MiB.
    pub fn write(&self, bytes: &[u8]) {
        if let Some(pty) = self.pty.upgrade() {
            pty.write(bytes);
        }
    }

    pub fn resize(&self, size: Size) {
        let screen = &mut self.with_history().screen;
        screen.resize(size);
        if let Some(pty) = self.pty.upgrade() {
            pty.resize(screen.size());
        }
    }

    pub fn size(&self) -> Size {
        self.shared.display.lock().screen.size()
    }

    /// What the program is told when it asks for the terminal's colours, to choose a light or dark look.
    pub fn set_colours(&self, colours: Colours) {
        self.shared.display.lock().screen.colours = colours;
    }

    /// History and screen, with wrapped rows joined.
    pub fn text(&self) -> String {
        self.with_history().screen.text()
    }

    pub fn screen_text(&self) -> ScreenText {
        self.shared.display.lock().screen.screen_text()
    }

    /// Bytes that bring a fresh terminal of this size to the present state.
    pub fn replay(&self) -> (Size, Vec<u8>) {
        let screen = &mut self.with_history().screen;
        (screen.size(), screen.replay(None))
    }

    /// The viewer's replay has no more than the last `history` rows of the history, if that is given.
    pub fn attach(&self, history: Option<u16>) -> Viewer {
        let Display { screen, viewers, .. } = &mut *self.with_history();
        let (viewer, backlog) =
            Viewer::new(screen.size(), screen.replay(history), self.pty.clone());
        match viewers {
            Some(viewers) => viewers.push(backlog),
            None => backlog.end(),
        }
        viewer
    }

    /// For an exited program whose screen is kept elsewhere. Its size stays.
    pub fn forget_screen(&self) {
        let blank = Screen::new(self.size(), 0);
        self.shared.display.lock().screen = blank;
        release_memory();
    }

    /// For whatever unpacks the history.
    fn with_history(&self) -> MutexGuard<'_, Display> {
        let mut display = self.shared.display.lock();
        display.pack_within(PACK_AFTER_READING);
        if let Some(pty) = self.pty.upgrade() {
            pty.wake();
        }
        display
    }

    pub fn bracketed_paste(&self) -> bool {
        self.shared.display.lock().screen.bracketed_paste()
    }

    pub fn mouse_mode(&self) -> MouseMode {
        self.shared.display.lock().screen.mouse_mode()
    }

    /// Whether the program reads a line without showing it, as at a password prompt.
    pub fn reads_secret(&self) -> bool {
        self.pty.upgrade().is_some_and(|pty| pty.reads_secret())
    }

    /// Whether it takes each key as it comes. Otherwise the terminal gathers a line for it.
    pub fn reads_keys(&self) -> bool {
        self.pty.upgrade().is_some_and(|pty| pty.is_raw())
    }

    /// Whether it is known to wait for no input, so that a line would stay unread until its next question.
    pub fn reads_nothing(&self) -> bool {
        self.shared.status.get().is_none() && family::reads_nothing(self.pid.cast_signed())
    }

    /// Whether the program started this process, however far it has strayed since.
    pub fn has_started(&self, process: &Ancestry) -> bool {
        self.shared.family.includes(process)
    }

    /// The arguments of the job in the foreground.
    pub fn foreground_command(&self) -> Option<Vec<OsString>> {
        family::command_line(self.pty.upgrade()?.foreground_group()?)
    }

    /// The name of what the program, as a shell, has put in the foreground.
    pub fn job(&self) -> Option<String> {
        let command = family::command_line(self.job_group()?).unwrap_or_default();
        let name = command.first().and_then(|program| Path::new(program).file_name());
        // The first program of a pipeline may have gone.
        Some(name.map_or("a program".into(), |name| name.to_string_lossy().into()))
    }

    /// Whether there is such a job, and it takes each key as it comes, so that none is left over for the shell.
    pub fn job_reads_keys(&self) -> bool {
        self.job_group().is_some() && self.reads_keys()
    }

    fn job_group(&self) -> Option<i32> {
        self.pty.upgrade()?.foreground_group().filter(|&group| group != self.pid.cast_signed())
    }

    /// Ends the program and all that it started, even after its own exit. It then waits, briefly, for
    /// [`Listener::exited`] to return, so the listener itself should not call it.
    pub fn stop(&self) {
        self.shared.family.end();
        let (reported, changed) = &self.shared.reported;
        changed.wait_while_for(&mut reported.lock(), |reported| !*reported, LISTENER_TIMEOUT);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.shared.status.get().is_none() {
            let shared = self.shared.clone();
            let _ = start_thread("terminal-stop", move || shared.family.end());
        }
    }
}

impl Shared {
    fn read_to_exit(&self, pty: &Pty, listener: &dyn Listener) -> i32 {
        let mut buffer = vec![0; READ_SIZE];
        let mut read = || {
            let count = pty.read(&mut buffer)?;
            if count > 0 {
                let Effect { answers, signals, .. } = self.display.lock().show(&buffer[..count]);
                pty.write(&answers);
                listener.output();
                signals.into_iter().for_each(|signal| listener.signal(signal));
            }
            Ok::<_, std::io::Error>(count)
        };
        while self.status.get().is_none() {
            let pause = self.display.lock().pause();
            pty.wait(pause.is_none(), pause.or_else(|| self.pack_when_due()));
            if pause.is_none() && read().is_err() {
                break;
            }
        }
        let status = *self.status.wait();
        for _ in 0..READS_AFTER_EXIT {
            if !matches!(read(), Ok(1..)) {
                break;
            }
        }
        for viewer in self.display.lock().viewers.take().into_iter().flatten() {
            viewer.end();
        }
        status
    }

    /// Returns how long it is until then, if it is not yet due.
    fn pack_when_due(&self) -> Option<Duration> {
        let mut display = self.display.lock();
        let left = display.pack_at?.checked_duration_since(Instant::now());
        if left.is_none() {
            display.pack_at = None;
            if display.screen.pack() {
                drop(display);
                release_memory();
            }
        }
        left
    }
}

impl Display {
    fn show(&mut self, output: &[u8]) -> Effect {
        self.pack_within(PACK_AFTER_OUTPUT);
        let effect = self.screen.feed(output);
        for viewer in self.viewers.iter().flatten() {
            viewer.push(&effect.shown);
        }
        effect
    }

    fn pack_within(&mut self, delay: Duration) {
        let latest = Instant::now() + delay;
        self.pack_at = Some(self.pack_at.map_or(latest, |planned| planned.min(latest)));
    }

    fn pause(&mut self) -> Option<Duration> {
        let viewers = self.viewers.as_mut()?;
        let pause = viewers.iter().filter_map(|viewer| viewer.pause()).min();
        viewers.retain(|viewer| !viewer.has_ended());
        pause
    }
}

/// Rows are too small for glibc to return them to the system by itself.
fn release_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer and may be called at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}

fn start_thread(name: &str, work: impl FnOnce() + Send + 'static) -> Result<(), SpawnError> {
    thread::Builder::new().name(name.into()).spawn(work).map(drop).map_err(SpawnError::NoTerminal)
}
