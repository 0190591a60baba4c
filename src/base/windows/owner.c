/* Files that nobody else can have written: we make them for this user alone, and no other user can
 * make one that is ours. */
#include "base/windows/win32.h"

typedef union user {
  TOKEN_USER token;
  char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
} user;

static PSID find_user(user *out) {
  HANDLE token;
  DWORD size;
  if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return NULL;
  bool found = GetTokenInformation(token, TokenUser, out, sizeof *out, &size);
  CloseHandle(token);
  return found ? out->token.User.Sid : NULL;
}

HANDLE dlg_create_private(const wchar_t *path) {
  union {
    ACL list;
    DWORD room[(sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE) / sizeof(DWORD)];
  } access;
  user storage;
  PSID us = find_user(&storage);
  SECURITY_DESCRIPTOR rules;
  SECURITY_ATTRIBUTES attributes = {sizeof attributes, &rules, FALSE};
  bool is_ready = us && InitializeAcl(&access.list, sizeof access, ACL_REVISION) &&
                  AddAccessAllowedAce(&access.list, ACL_REVISION, FILE_ALL_ACCESS, us) &&
                  InitializeSecurityDescriptor(&rules, SECURITY_DESCRIPTOR_REVISION) &&
                  SetSecurityDescriptorOwner(&rules, us, FALSE) &&
                  SetSecurityDescriptorDacl(&rules, TRUE, &access.list, FALSE) &&
                  SetSecurityDescriptorControl(&rules, SE_DACL_PROTECTED, SE_DACL_PROTECTED);
  if (!is_ready) return INVALID_HANDLE_VALUE;
  return CreateFileW(path, GENERIC_WRITE, 0, &attributes, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
}

bool dlg_is_ours(HANDLE file) {
  union {
    SECURITY_DESCRIPTOR rules;
    char room[sizeof(SECURITY_DESCRIPTOR) + SECURITY_MAX_SID_SIZE];
  } read;
  user storage;
  PSID us = find_user(&storage), owner;
  DWORD size;
  BOOL is_default;
  return us &&
         GetKernelObjectSecurity(file, OWNER_SECURITY_INFORMATION, &read, sizeof read, &size) &&
         GetSecurityDescriptorOwner(&read, &owner, &is_default) && owner && EqualSid(owner, us);
}
