package machine

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/shirou/gopsutil/v4/common"
	"github.com/shirou/gopsutil/v4/disk"
)

// networkKinds maps the types in the mount table, less any "fuse." prefix, to the names that people know.
var networkKinds = map[string]string{
	"nfs": "NFS", "nfs4": "NFS",
	"cifs": "SMB", "smb3": "SMB", "smbfs": "SMB", "smbnetfs": "SMB",
	"lustre": "Lustre", "gpfs": "GPFS", "mmfs": "GPFS",
	"ceph": "Ceph", "ceph-fuse": "Ceph",
	"afs": "AFS", "auristorfs": "AFS", "afpfs": "AFP",
	"beegfs": "BeeGFS", "fhgfs": "BeeGFS",
	"glusterfs": "GlusterFS", "gfs2": "GFS2", "ocfs2": "OCFS2", "pvfs2": "OrangeFS",
	"panfs": "PanFS", "wekafs": "WekaFS", "daos": "DAOS", "juicefs": "JuiceFS", "mfs": "MooseFS",
	"9p": "9P", "coda": "Coda", "vboxsf": "a VirtualBox shared folder",
	"webdav": "WebDAV", "davfs": "WebDAV",
	"sshfs": "sshfs", "rclone": "rclone", "s3fs": "s3fs", "gcsfuse": "gcsfuse", "gvfsd-fuse": "GVfs",
}

// OnNetworkFileSystem reports whether dir, which need not exist yet, is on a network file system, and which kind.
func OnNetworkFileSystem(dir string) (kind string, yes bool) {
	dir = existingAncestor(dir)
	// By default gopsutil reads the mounts of process 1, which need not be ours.
	ctx := context.WithValue(context.Background(), common.EnvKey, common.EnvMap{common.HostProcMountinfo: "/proc/self/mountinfo"})
	mounts, _ := disk.PartitionsWithContext(ctx, true)
	return networkKind(dir, mounts)
}

func networkKind(dir string, mounts []disk.PartitionStat) (kind string, yes bool) {
	var deepest disk.PartitionStat
	for _, mount := range mounts {
		holdsDir := strings.HasPrefix(dir+"/", strings.TrimSuffix(mount.Mountpoint, "/")+"/")
		if holdsDir && len(mount.Mountpoint) >= len(deepest.Mountpoint) { // a later mount covers an earlier one
			deepest = mount
		}
	}
	kind, yes = networkKinds[strings.TrimPrefix(deepest.Fstype, "fuse.")]
	return kind, yes
}

// existingAncestor returns the real path of dir, or else of the nearest folder above it that exists.
func existingAncestor(dir string) string {
	dir, _ = filepath.Abs(dir)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		_, _ = os.Stat(dir + "/.") // wakes the automounter
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return resolved
		}
	}
	return dir
}
