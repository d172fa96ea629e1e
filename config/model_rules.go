package config

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/gkegpu/gkegpu/manifests/serving"
)

var (
	huggingFaceID  = regexp.MustCompile(`^(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}$`)
	bucketFolder   = regexp.MustCompile(`^gs://[a-z0-9][a-z0-9._-]{1,220}[a-z0-9](/[\w.@+-]+)*/?$`)
	adapterName    = regexp.MustCompile(`^\w[\w./:-]{0,99}$`)
	pinnedImage    = regexp.MustCompile(`^[\w][\w./:-]*(:\w[\w.-]*|@sha256:[0-9a-f]{64})$`)
	optionAndValue = regexp.MustCompile(`^--?[a-z][\w.-]* `)
	variableName   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

const (
	maxAdapters   = 48 // with the model's two names, the 50 matches that a rule of Google's URL map takes
	maxObjectives = 32
)

// managedFlags are vLLM's options that follow from a setting, with the way to change each.
var managedFlags = map[string]string{
	"--model":                  "set model",
	"--served-model-name":      "set name",
	"--tensor-parallel-size":   "set gpus or tensorParallel",
	"-tp":                      "set gpus or tensorParallel",
	"--pipeline-parallel-size": "set gpus and tensorParallel",
	"-pp":                      "set gpus and tensorParallel",
	"--data-parallel-size":     "set replicas",
	"-dp":                      "set replicas",
	"--nnodes":                 "set gpus",
	"--max-model-len":          "set maxContext",
	"--gpu-memory-utilization": "set gpuMemoryUtilization",
	"--lora-modules":           "set adapters",
	"--api-key":                "set the secret gkegpu:apiKey",
	"--hf-token":               "set the secret gkegpu:huggingFaceToken",
	"--port":                   "remove it",
	"--host":                   "remove it",
	"--node-rank":              "remove it",
	"--master-addr":            "remove it",
	"--headless":               "remove it",
	"--shutdown-timeout":       "remove it",
}

// secretVariables are those that must not be written into a stack file, with the key to use.
var secretVariables = map[string]string{
	"VLLM_API_KEY":           "gkegpu:apiKey",
	"HF_TOKEN":               "gkegpu:huggingFaceToken",
	"HUGGING_FACE_HUB_TOKEN": "gkegpu:huggingFaceToken",
}

func (m Model) check(at key) {
	checkName(at.field("name"), m.Name, maxModelName)
	if m.Model != "" {
		checkModelSource(at.field("model"), m.Model)
	}
	switch {
	case m.Weights == "":
	case !validBucketFolder(m.Weights):
		at.field("weights").fail(m.Weights, "this is not a folder in Cloud Storage", "write gs://<bucket>/<folder>")
	case !onHuggingFace(m.Model):
		at.field("weights").fail(m.Weights, "model names a bucket too", "put the Hugging Face id in model, or remove weights")
	default:
		checkModelSource(at.field("weights"), m.Weights)
	}
	if m.Image != "" && (!pinnedImage.MatchString(m.Image) || strings.HasSuffix(m.Image, ":latest")) {
		at.field("image").fail(m.Image, "this is not an image with a fixed version, so replicas could run different ones",
			"end it in a version's tag or in a digest")
	}
	checkAdapters(at.field("adapters"), m.Adapters)
	checkObjectives(at.field("objectives"), m.Objectives)
	checkServerArgs(at.field("args"), m.Args)
	for _, name := range sortedKeys(m.Env) {
		if secret, ok := secretVariables[name]; ok {
			at.field("env").field(name).fail(nil, "env is stored unencrypted", "remove it, and run: pulumi config set --secret "+secret)
		} else if !variableName.MatchString(name) {
			at.field("env").field(name).fail(nil, "this is not a variable's name", "use letters, digits and underscores")
		} else if strings.ContainsRune(m.Env[name], 0) {
			at.field("env").field(name).fail(nil, "a variable cannot hold a NUL", "remove that character")
		}
	}
}

func validBucketFolder(source string) bool {
	return bucketFolder.MatchString(source) && !strings.Contains(source+"/", "/../")
}

func checkModelSource(at key, source string) {
	if !huggingFaceID.MatchString(source) && !validBucketFolder(source) {
		at.fail(source, "this is neither a Hugging Face id nor a folder in Cloud Storage", "write <owner>/<model> or gs://<bucket>/<folder>")
	} else if strings.Contains(source, PlaceholderProject) {
		at.placeholder(source, "name a folder in a bucket of yours")
	}
}

func checkAdapters(at key, adapters map[string]string) {
	if len(adapters) > maxAdapters {
		at.fail(nil, fmt.Sprintf("a model's route takes at most %d adapters, and there are %d", maxAdapters, len(adapters)),
			"serve the rest from a second entry of the same model")
	}
	for _, name := range sortedKeys(adapters) {
		if !adapterName.MatchString(name) {
			at.field(name).fail(nil, "an adapter's name is at most 100 letters, digits and . / : _ -", "rename it")
		}
		checkModelSource(at.field(name), adapters[name])
	}
}

func checkObjectives(at key, objectives map[string]int) {
	if len(objectives) > maxObjectives {
		at.fail(nil, fmt.Sprintf("a model takes at most %d objectives, and there are %d", maxObjectives, len(objectives)), "remove some")
	}
	for _, name := range sortedKeys(objectives) {
		if name == "" {
			at.fail(nil, "an objective has no name", "name it")
		}
		checkName(at.field(name), name, maxModelName)
		between(at.field(name), new(objectives[name]), math.MinInt32, math.MaxInt32, 0)
	}
}

func checkServerArgs(at key, args []string) {
	for i, arg := range args {
		flag := serving.Flag(arg)
		option, _, _ := strings.Cut(flag, " ")
		switch fix, managed := managedFlags[option]; {
		case managed:
			// The option alone, since its value may be a secret.
			at.index(i).fail(option, "gkegpu sets this option itself", fix)
		case strings.ContainsRune(arg, 0):
			at.index(i).fail(arg, "a program's argument cannot hold a NUL", "remove that character")
		case optionAndValue.MatchString(arg):
			at.index(i).fail(arg, "vLLM would read the option and its value as one word", "join them with =, or make them two items")
		case i == 0 && flag == "":
			at.index(i).fail(arg, "this is not an option", "begin it with --")
		}
	}
}

// checkAccess refuses a known model that would fail only once a GPU is waiting for it.
func (m *servedModel) checkAccess(secrets Secrets) {
	if m.shape == nil {
		return
	}
	if m.shape.Gated && m.settings.Weights == "" && secrets.HuggingFaceToken == "" {
		m.at.field("model").fail(m.Model, "Hugging Face serves this model only with a token, and gkegpu:huggingFaceToken is not set",
			"accept its licence there, then run: pulumi config set --secret huggingFaceToken")
	}
	if _, trusted := serving.FlagValue(m.settings.Args, "--trust-remote-code"); m.shape.RemoteCode && !trusted {
		m.at.field("model").fail(m.Model, "this model loads only if vLLM may run the code that comes with it", "add --trust-remote-code to args")
	}
}

// checkGroupNames refuses a name that LeaderWorkerSet gives to a replica of another model.
func checkGroupNames(served []*servedModel) {
	for _, m := range served {
		for _, other := range served {
			number, extends := strings.CutPrefix(m.Name, other.Name+"-")
			if replica, err := strconv.Atoi(number); extends && err == nil && replica >= 0 && replica < other.MaxReplicas && m.Nodes > 1 && other.Nodes > 1 {
				m.at.field("name").fail(m.Name, fmt.Sprintf("replica %d of model %s has a StatefulSet of the same name", replica, other.Name), "rename one of the two")
			}
		}
	}
}
