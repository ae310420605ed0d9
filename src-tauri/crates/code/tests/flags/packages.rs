use belay_protocol::overview::{FlagCode, Overview};

use crate::support::{overview, project};

/// In each, `ms` goes from 2.0.0 to 2.1.3, `pad` is added, and `kept` stays.
const LOCKS: &str = r#"
@@ Cargo.lock
 version = 4
 
 [[package]]
 name = "kept"
 version = "1.0.0"
 checksum = "keptsum"
 dependencies = [
  "ms",
+ "pad",
 ]
 
 [[package]]
 name = "ms"
-version = "2.0.0"
+version = "2.1.3"
 source = "registry+https://registry.example/index"
-checksum = "aa"
+checksum = "bb"
+
+[[package]]
+name = "pad"
+version = "1.3.0"
+source = "registry+https://registry.example/index"
@@ package-lock.json
 {
   "lockfileVersion": 3,
   "packages": {
     "": {
       "dependencies": {
-        "ms": "^2.0.0"
+        "ms": "^2.1.3",
+        "pad": "^1.3.0"
       }
     },
     "node_modules/kept": {
       "version": "1.0.0",
       "integrity": "keptsum"
     },
     "node_modules/ms": {
-      "version": "2.0.0",
-      "resolved": "https://registry.example/ms/-/ms-2.0.0.tgz"
+      "version": "2.1.3",
+      "resolved": "https://registry.example/ms/-/ms-2.1.3.tgz"
+    },
+    "node_modules/pad": {
+      "version": "1.3.0",
+      "resolved": "https://registry.example/pad/-/pad-1.3.0.tgz"
     }
   }
 }
@@ pnpm-lock.yaml
 lockfileVersion: '9.0'
 importers:
   .:
     dependencies:
       ms:
-        specifier: ^2.0.0
-        version: 2.0.0
+        specifier: ^2.1.3
+        version: 2.1.3
+      pad:
+        specifier: ^1.3.0
+        version: 1.3.0
 packages:
   kept@1.0.0:
     resolution: {integrity: keptsum}
-  ms@2.0.0:
-    resolution: {integrity: aa}
+  ms@2.1.3:
+    resolution: {integrity: bb}
+  pad@1.3.0:
+    resolution: {integrity: cc}
 snapshots:
   kept@1.0.0: {}
-  ms@2.0.0: {}
+  ms@2.1.3: {}
+  pad@1.3.0: {}
@@ classic/yarn.lock
 # yarn lockfile v1
 kept@^1.0.0:
   version "1.0.0"
   integrity keptsum
 
-ms@^2.0.0:
-  version "2.0.0"
-  resolved "https://registry.example/ms/-/ms-2.0.0.tgz#aa"
+ms@^2.0.0, ms@^2.1.3:
+  version "2.1.3"
+  resolved "https://registry.example/ms/-/ms-2.1.3.tgz#bb"
+
+pad@^1.3.0:
+  version "1.3.0"
+  resolved "https://registry.example/pad/-/pad-1.3.0.tgz#cc"
@@ berry/yarn.lock
 __metadata:
   version: 8
 
 "kept@npm:^1.0.0":
   version: 1.0.0
   checksum: keptsum
 
-"ms@npm:^2.0.0":
-  version: 2.0.0
-  resolution: "ms@npm:2.0.0"
+"ms@npm:^2.1.3":
+  version: 2.1.3
+  resolution: "ms@npm:2.1.3"
+
+"pad@npm:^1.3.0":
+  version: 1.3.0
+  resolution: "pad@npm:1.3.0"
@@ uv.lock
 version = 1
 [[package]]
 name = "kept"
 version = "1.0.0"
 sdist = { url = "https://registry.example/kept-1.0.0.tar.gz", hash = "keptsum" }
 dependencies = [
     { name = "ms" },
+    { name = "pad" },
 ]
 [[package]]
 name = "ms"
-version = "2.0.0"
+version = "2.1.3"
+[[package]]
+name = "pad"
+version = "1.3.0"
+source = { registry = "https://registry.example/simple" }
@@ poetry.lock
 [[package]]
 name = "kept"
 version = "1.0.0"
 files = [{file = "kept-1.0.0.tar.gz", hash = "keptsum"}]
 [[package]]
 name = "ms"
-version = "2.0.0"
+version = "2.1.3"
+[[package]]
+name = "pad"
+version = "1.3.0"
+[package.dependencies]
+ms = ">=2"
 [metadata]
-content-hash = "aa"
+content-hash = "bb"
"#;
const GO: &str = "
@@ go.sum
 kept v1.0.0 h1:keptsum
-ms v2.0.0 h1:aa
-ms v2.0.0/go.mod h1:ab
+ms v2.1.3 h1:bb
+ms v2.1.3/go.mod h1:bc
+pad v1.3.0 h1:cc
";

fn each_lock(edit: impl Fn(&str) -> String) -> Vec<(String, Overview)> {
    let files = project(LOCKS).into_iter().chain(project(GO));
    files.map(|(path, old, new)| (path.clone(), overview(&[(path, old, edit(&new))]))).collect()
}

#[test]
fn each_lock_file_folds_into_its_packages() {
    for (path, overview) in each_lock(str::to_owned) {
        let version = |it: &Option<String>| it.as_deref().unwrap_or("none").replace('v', "");
        let packages = overview
            .packages
            .iter()
            .map(|it| format!("{} {} {}", it.name, version(&it.old), version(&it.new)));
        assert_eq!(packages.collect::<Vec<_>>(), ["ms 2.0.0 2.1.3", "pad none 1.3.0"], "{path}");
        assert_eq!(overview.groups[0].title, format!("{path}: 1 added, 1 upgraded"));
        assert_eq!((overview.read, overview.flags), (vec![], vec![]), "{path}");
    }
}

#[test]
fn a_hash_that_changes_among_upgrades_is_flagged_and_left_to_read() {
    for (path, overview) in each_lock(|new| new.replace("keptsum", "othersum")) {
        let [flag] = &overview.flags[..] else { panic!("{path}: {:?}", overview.flags) };
        assert_eq!((flag.code, flag.name.as_deref()), (FlagCode::PackageSource, Some("kept")));
        let mut read = overview.read.iter().filter(|it| it.side == flag.side);
        assert!(read.any(|it| (it.start..it.start + it.lines).contains(&flag.line)), "{path}");
    }
}

#[test]
fn what_the_packages_do_not_explain_is_left_to_read() {
    let edits = [
        ("registry.example/pad", "other.example/pad"),
        ("pad/-/pad-1.3.0", "evil/-/evil-1.3.0"),
        ("\"integrity\": \"keptsum\"", "\"hasInstallScript\": true,\n\"integrity\": \"keptsum\""),
        (
            "\"integrity\": \"keptsum\"",
            "\"bin\": {\"pad\": \"run.js\"},\n\"integrity\": \"keptsum\"",
        ),
        ("\"lockfileVersion\": 3", "\"lockfileVersion\": 2"),
        ("version = 4\n", "version = 4\n# A remark.\n"),
        ("{ name = \"ms\" },", "{ name = \"ms\" },\n{ name = \"kept\" },"),
        ("importers:", "overrides:\n  ms: 1.0.0\nimporters:"),
    ];
    for (from, to) in edits {
        let (path, old, new) =
            project(LOCKS).into_iter().find(|file| file.2.contains(from)).unwrap();
        let new = new.replacen(from, to, 1);
        let overview = overview(&[(&path, &old, &new)]);
        let lines: Vec<&str> = new.lines().collect();
        let read = overview.read.iter().filter(|it| it.side as usize == 1);
        let read: String =
            read.map(|it| lines[it.start as usize - 1..][..it.lines as usize].concat()).collect();
        let mut added = to.lines().filter(|line| !from.contains(line));
        assert!(added.all(|line| read.contains(line)), "{to} is not in {read}");
    }
}

#[test]
fn a_lock_file_that_does_not_parse_is_plain_text() {
    for (path, overview) in each_lock(|new| format!("{new}<<<<<<< HEAD\n{{\n")) {
        assert!(overview.packages.is_empty() && overview.groups.is_empty(), "{path}");
    }
}
