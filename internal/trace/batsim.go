package trace

import (
	"io"
	"regexp"
	"strings"
)

var jsonObject = regexp.MustCompile(`^\s*\{\s*("|'|\}|/|$)`)

func isBatsim(o *opening) bool { return jsonObject.MatchString(o.text) }

type batsimJob struct {
	ID, Subtime, Walltime, Res, Profile, User scalar

	line int
}

type batsimProfile struct {
	Type, Delay scalar

	line int
}

// batsimReader holds the jobs until the end, since the profiles may follow them.
type batsimReader struct {
	*builder
	stream   *jsonStream
	jobs     []batsimJob
	hasJobs  bool
	profiles map[scalar]batsimProfile
}

func readBatsim(b *builder, _ *opening, text io.Reader) error {
	r := &batsimReader{builder: b, stream: newJSONStream(b, text), profiles: map[scalar]batsimProfile{}}
	if err := r.stream.each('{', "a Batsim workload", r.readMember); err != nil {
		return err
	}
	if err := r.stream.end(); err != nil {
		return err
	}
	if !r.hasJobs {
		b.line = 1
		return b.errorf(`this JSON has no "jobs", so it is not a Batsim workload; if it is a scenario, its name must end in .yaml or .yml`)
	}
	for i := range r.jobs {
		if err := r.addJob(&r.jobs[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *batsimReader) readMember(key string) error {
	switch strings.ToLower(key) {
	case "jobs":
		r.hasJobs = true
		return r.stream.each('[', `the "jobs" of a Batsim workload`, r.readJob)
	case "profiles":
		return r.stream.each('{', `the "profiles" of a Batsim workload`, r.readProfile)
	}
	var value scalar
	if err := r.stream.decode(&value, key); err != nil || !strings.EqualFold(key, "nb_res") || value == "" {
		return err
	}
	cores, ok := plainNumber(string(value))
	if !ok || !isCount(cores) {
		return r.errorf("nb_res is %.40q, which is not a number of processors", value)
	}
	r.Cores = int(cores)
	return nil
}

func (r *batsimReader) readJob(string) error {
	if len(r.jobs) == maxRecords {
		return r.tooManyRecords()
	}
	var job batsimJob
	err := r.stream.decode(&job, "a job")
	job.line = r.line
	r.jobs = append(r.jobs, job)
	return err
}

func (r *batsimReader) readProfile(name string) error {
	if len(r.profiles) == maxRecords {
		return r.tooManyRecords()
	}
	var profile batsimProfile
	err := r.stream.decode(&profile, "a profile")
	profile.line = r.line
	r.profiles[scalar(strings.TrimSpace(name))] = profile
	return err
}

func (r *batsimReader) addJob(job *batsimJob) error {
	runtime, err := r.delay(job)
	if err != nil {
		return err
	}
	r.line = job.line
	number := func(key string, value scalar) float64 {
		x, ok := plainNumber(string(value))
		if value == "" {
			return unknown
		} else if !ok && err == nil {
			err = r.errorf("%s is %.40q, which %w", key, value, errNotNumber)
		}
		return x
	}
	read := row{
		id: string(job.ID), user: r.intern([]byte(job.User)), runtime: runtime,
		submit: number("subtime", job.Subtime), estimate: number("walltime", job.Walltime), cores: number("res", job.Res),
	}
	if err != nil {
		return err
	}
	return r.add(&read)
}

// delay returns a job's run time. Only the profiles that jobs use need to make sense.
func (r *batsimReader) delay(job *batsimJob) (float64, error) {
	r.line = job.line
	profile, ok := r.profiles[job.Profile]
	switch {
	case job.Profile == "":
		return 0, r.errorf("the job has no profile, so this is not a Batsim workload; for a Slurm log, use: %s", sacctCommand)
	case !ok:
		return 0, r.errorf(`job %.40s uses the profile %.40q, which is not among the "profiles"`, job.ID, job.Profile)
	}
	r.line = profile.line
	if kind := strings.ToLower(string(profile.Type)); kind != "delay" && kind != "delayprofile" {
		return 0, r.errorf("the profile %.40q, which job %.40s uses, has the type %.60q; only the types delay and DelayProfile give a run time, "+
			"so replace it, or run the workload in Batsim and use its jobs.csv as the trace", job.Profile, job.ID, profile.Type)
	}
	delay, ok := plainNumber(string(profile.Delay))
	if !ok {
		return 0, r.errorf(`the profile %.40q needs a "delay" in seconds`, job.Profile)
	}
	return delay, nil
}
