/* libvmaf's interface, served by vmafx: options for extractors. */
#ifndef VMAFX_LIBVMAF_FEATURE_H
#define VMAFX_LIBVMAF_FEATURE_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct VmafFeatureDictionary VmafFeatureDictionary;

/* Start with a NULL dictionary. The strings are copied, and a key's later value wins. */
int vmaf_feature_dictionary_set(VmafFeatureDictionary **dictionary, const char *key,
                                const char *value);

/* For a dictionary that no call has consumed. Leaves NULL behind. */
int vmaf_feature_dictionary_free(VmafFeatureDictionary **dictionary);

#ifdef __cplusplus
}
#endif

#endif
