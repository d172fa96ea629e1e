package config_test

import (
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/config"
)

var (
	oddNumbers = []int64{0, -1, 1, 3, 19, 1001, math.MaxInt32, math.MaxInt64, math.MinInt64}
	oddTexts   = []string{
		"", " ", "a", "A b", "-", "1", "é", "a/b", "a: b\n- c", `"{{ .X }}$(id)`, "0.0.0.0/0", "10.0.0.0/32", "::/0", "1.34", "9999-99-99",
		"1e999Gi", "-1h", "us-central1-a", "a4x-highgpu-4g", "reservation", "system", strings.Repeat("a", 300),
	}
)

// disturb changes one setting, at any depth, to an odd value.
func disturb(random *rand.Rand, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		disturb(random, v.Elem())
	case reflect.Struct:
		fields := slices.DeleteFunc(reflect.VisibleFields(v.Type()), func(f reflect.StructField) bool { return !f.IsExported() || f.Anonymous })
		disturb(random, v.FieldByIndex(fields[random.IntN(len(fields))].Index))
	case reflect.Slice:
		if v.Len() == 0 || random.IntN(8) == 0 {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		}
		disturb(random, v.Index(random.IntN(v.Len())))
	case reflect.Map:
		name, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		disturb(random, name)
		disturb(random, value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(name, value)
	case reflect.Bool:
		v.SetBool(random.IntN(2) == 0)
	case reflect.Float64:
		v.SetFloat(float64(oddNumbers[random.IntN(len(oddNumbers))]) / 2)
	case reflect.String, reflect.Interface:
		v.Set(reflect.ValueOf(oddTexts[random.IntN(len(oddTexts))]).Convert(v.Type()))
	default:
		v.SetInt(oddNumbers[random.IntN(len(oddNumbers))])
	}
}

func TestOddSettingsGiveAPlanOrProblemsAndLeaveTheStackAlone(t *testing.T) {
	random, stacks := rand.New(rand.NewPCG(7, 7)), shippedStacks(t)
	for _, path := range slices.Sorted(maps.Keys(stacks)) {
		for range 20 {
			stack, err := config.Parse(path, []byte(stacks[path]))
			require.NoError(t, err)
			for range 1 + random.IntN(6) {
				disturb(random, reflect.ValueOf(stack))
			}
			before, err := json.Marshal(stack)
			require.NoError(t, err)

			require.NotPanics(t, func() { _, err = stack.Resolve() }, "%s", before)
			if err != nil {
				var problems config.Problems
				require.ErrorAs(t, err, &problems)
				for _, problem := range problems {
					require.True(t, problem.Key != "" && problem.Why != "" && problem.Fix != "", "%v\n%s", problem, before)
				}
			}
			after, err := json.Marshal(stack)
			require.NoError(t, err)
			require.Equal(t, string(before), string(after))
		}
	}
}
