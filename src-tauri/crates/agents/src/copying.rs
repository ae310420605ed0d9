//! Tells commands that make files with old dates from those that move old files.

/// Programs that give what they write the date of its source, and leave the source where it is.
const COPIERS: &str = "7z 7za apt-get bsdtar bundle cargo composer conda cpio ditto dpkg-deb gem mamba micromamba \
    npm npx pip pip3 pnpm poetry rclone rsync tar unrar unzip uv wget yarn";
/// Those that do so with one of these letters or words among their flags.
const COPIERS_WITH_FLAGS: [(&str, &str, &[&str]); 5] = [
    ("cp", "ap", &["--archive", "--preserve"]),
    ("curl", "R", &["--remote-time"]),
    ("install", "p", &["--preserve-timestamps"]),
    ("scp", "p", &[]),
    ("touch", "drt", &["--date", "--reference"]),
];
/// Words that may take a source away.
const REMOVERS: &str = "mv move moveto rename rm rmtree remove unlink shred trash delete -delete \
    --remove-files --remove-source-files --remove-sent-files";

/// Whether a command's text names something that keeps dates as it copies, and nothing that moves or removes.
pub fn only_copies(command: &str) -> bool {
    let is_among = |list: &str, word: &str| list.split(' ').any(|it| it == word);
    let mut copies = false;
    for statement in command.split([';', '&', '|', '\n']) {
        let words = statement.split(|c: char| c.is_whitespace() || "'\"`()=\\".contains(c));
        let words: Vec<_> = words.filter_map(|word| word.rsplit('/').next()).collect();
        // As in `shutil.move` and `os.rename`.
        if words.iter().flat_map(|word| word.split('.')).any(|word| is_among(REMOVERS, word)) {
            return false;
        }
        let has_flag = |letters: &str, long: &[&str]| {
            let mut short = words.iter().filter(|it| it.starts_with('-') && !it.starts_with("--"));
            short.any(|flags| flags.contains(|letter| letters.contains(letter)))
                || words.iter().any(|word| long.contains(word))
        };
        copies |= words.iter().any(|word| is_among(COPIERS, word))
            || COPIERS_WITH_FLAGS
                .iter()
                .any(|(program, letters, long)| words.contains(program) && has_flag(letters, long));
    }
    copies
}
