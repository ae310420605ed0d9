//! Runs that take minutes, or need the npm registry.

use std::process::Command;
use std::time::{Duration, Instant};

use super::rig::*;
use super::scene::{Picture, Scene, TURN, assert_folder_is};
use crate::harness::{Machine, Ran, run, text};
use crate::review::changes;

/// The same numbers on every run.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) % limit
    }
}

/// Kills the engine at a random moment of some work, and learns how long that work takes.
struct Killer {
    dice: Dice,
    window: Duration,
    kills: u32,
}

impl Killer {
    fn new(seed: u64) -> Self {
        Self { dice: Dice(seed), window: Duration::from_millis(150), kills: 0 }
    }

    fn during(&mut self, scene: &mut Scene, mut client: std::process::Child) -> Ran {
        drop(client.stdin.take());
        let moment = Instant::now() + self.window * self.dice.below(1000) as u32 / 1000;
        while Instant::now() < moment && client.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(200));
        }
        let is_late = client.try_wait().unwrap().is_some();
        scene.engine.kill();
        let ran = finish(client);
        // A client that had not connected yet has started an engine of its own.
        scene.machine.json(&["engine", "stop", "--force"]);
        scene.restart();
        // Only a kill that cut a request short counts.
        let has_struck = lost_its_engine(&ran);
        assert!(has_struck || ran.status == 0, "{ran:?}");
        self.kills += u32::from(has_struck);
        self.window = self.window.mul_f32(if is_late { 0.8 } else { 1.04 });
        ran
    }
}

/// Gives the kills in snapshots, in reverts and in undos, and how many of them left an operation to roll back.
fn kill_at_random(seed: u64, kills: u32) -> [u32; 4] {
    let [mut snapshots, mut reverts, mut undos] = [1, 2, 3].map(|it| Killer::new(seed * 3 + it));
    let (mut scene, mut rolled_back) = (Scene::new(), 0);
    for round in 1.. {
        if snapshots.kills + reverts.kills + undos.kills >= kills {
            break;
        }
        if round % 20 == 0 {
            scene = Scene::new();
        }
        let more = format!("mkdir more; for n in $(seq 30); do seq $n {round}00 > more/$n; done");
        let turn = open_turn(&scene.machine, &format!("{TURN}; {more}"));
        let changed = scene.picture();
        snapshots.during(&mut scene, turn);
        let pending = changes(&scene.machine, &[]);
        assert_folder_is(&scene.machine, &changed, round);

        let original = scene.original.clone();
        for (killer, command, from, to) in [
            (&mut reverts, &["revert", "--all", "--others"][..], &changed, &original),
            (&mut undos, &["undo"], &original, &changed),
        ] {
            let client = spawn(&scene.machine, command);
            let ran = killer.during(&mut scene, client);
            let warning = scene.machine.belay(&["changes"]).ok().stderr;
            assert!(!warning.contains("except"), "{warning}");
            rolled_back += u32::from(warning.contains("rolled back"));
            assert_store_is_whole(&scene.machine);
            if ran.status != 0 && scene.picture() == *from {
                scene.machine.json(command);
            }
            assert_folder_is(&scene.machine, to, (round, command, ran));
        }
        assert_eq!(changes(&scene.machine, &[]), pending, "round {round}");
        scene.assert_reverts(round);
    }
    [snapshots.kills, reverts.kills, undos.kills, rolled_back]
}

#[test]
#[ignore = "takes several minutes"]
fn a_thousand_random_kills_lose_nothing() {
    let runs = [0, 1, 2, 3].map(|seed| std::thread::spawn(move || kill_at_random(seed, 250)));
    let counts = runs.map(|run| run.join().unwrap());
    let [snapshots, reverts, undos, rolled_back]: [u32; 4] =
        std::array::from_fn(|kind| counts.iter().map(|run| run[kind]).sum());
    report(&format!(
        "{snapshots} kills in snapshots, {reverts} in reverts and {undos} in undos; {rolled_back} were rolled back"
    ));
}

#[test]
#[ignore = "fetches packages with npm"]
fn every_release_of_a_real_package_is_restored_exactly() {
    const RELEASES: &str = "1.1.4 2.3.2 3.0.1 4.3.6 5.0.0 5.3.0 5.7.1 6.0.0 6.3.0 7.0.0 7.1.0 7.1.3 7.2.0 \
        7.3.0 7.3.2 7.3.5 7.3.8 7.4.0 7.5.0 7.5.4 7.6.0 7.6.3 7.7.0 7.7.2";
    let machine = Machine::with_session(&[]);
    let downloads = machine.root.join("tmp");
    let packages = RELEASES.split_whitespace().map(|release| format!("semver@{release}"));
    let npm = ["pack", "--json", "--ignore-scripts"];
    let packed =
        run(Command::new("npm").args(npm).args(packages).current_dir(&downloads)).ok().json();

    let mut pictures = vec![Picture::of(&machine.workspace)];
    for package in packed.as_array().unwrap() {
        let archive = downloads.join(text(&package["filename"]));
        // One release ships a swap file of Vim's, and those are not protected.
        let options = "--no-same-owner --strip-components=1 --exclude=.*.swp";
        machine.turn(&format!(
            "PATH=/usr/bin:/bin; find . -mindepth 1 -delete; tar -xpzf {archive:?} {options}"
        ));
        pictures.push(Picture::of(&machine.workspace));
    }
    assert_eq!(pictures.len(), 25);

    let (mut dice, mut order) = (Dice(1), Vec::from_iter(0..pictures.len()));
    while !order.is_empty() {
        let turn = order.swap_remove(dice.below(order.len() as u64) as usize);
        machine.json(&["restore", "--turn", &turn.to_string()]);
        assert_folder_is(&machine, &pictures[turn], turn);
    }
    assert_store_is_whole(&machine);
    let paths: usize = pictures.iter().map(|picture| picture.0.len()).sum();
    report(&format!(
        "{} releases restored, with {paths} files and folders compared",
        pictures.len() - 1
    ));
}
